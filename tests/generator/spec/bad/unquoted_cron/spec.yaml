verbset: 1
name: shed
schedules:
  often: {op: show, cron: * * * * *}
