"""The five stages of a run.

Each asks the database what is left, and commits a document or a batch at a time together with the
mark that it is done. So a stage can be killed anywhere, and run again.
"""
