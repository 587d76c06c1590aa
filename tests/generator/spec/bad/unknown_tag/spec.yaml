verbset: 1
name: shelf
types: !include types.yaml
