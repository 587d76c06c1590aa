"""What can go wrong with one document, without stopping a run."""


class Problem(Exception):
    """Its text is for the operator. What was collected before stays as it is."""


class Gone(Problem):
    """The document is no longer there to be had, so it leaves the index."""


class Unavailable(Problem):
    """It may pass, so the next run tries again."""


class Refused(Unavailable):
    """The whole website should be left alone until the next run."""
