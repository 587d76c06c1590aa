verbset: 1
name: shelf
<<<<<<< HEAD
version: 1
=======
version: 2
>>>>>>> main
