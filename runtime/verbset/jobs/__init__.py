"""Durable jobs, exclusive ops and schedules.

The ledger is the truth about every run. The queue only delivers a job's id to some worker until
the ledger says that the job has ended. Importing a module here loads none of the `jobs` extra,
unless it is reached through `extra.open_store`.
"""
