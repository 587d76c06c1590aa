verbset: 1
name: shelf
ops:
  purge:
    reach: host
    effect: destructive
    confirm: Sure?
    args: {days: integer}
  count: {reach: public, effect: read}
schedules:
  nightly: {op: purge, cron: 0 3 * * *, args: {days: many}}
  hourly: {op: cuont, cron: 0 * * *, zone: Oslo}
  never: {op: count, cron: 0 0 30 2 *}
