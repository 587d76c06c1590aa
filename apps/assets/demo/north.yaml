# A made-up ferry operator. `ada` may see `engineering` and `handbook`, and not `finance`.
format: 1
organization: north

sources:
  - id: engineering.deploys
    title: Deploying
    text: |
      Deploys of Harbour leave at 10:00 and 14:00, from Monday to Thursday. Nothing is deployed on
      a Friday.

      To roll Harbour back, run `harbour rollback` within an hour. After that, ship a fix instead.
  - id: handbook.on-call
    title: Being on call
    text: |
      The Platform team is on call for Harbour, and answers a page within 15 minutes.

      A week on call earns one day off.
  - id: finance.contracts
    title: Contracts
    text: |
      Harbour is hosted by Skerry Cloud, for 48,000 a year.

entities:
  - {name: Harbour, description: The ticket booking service., sources: [engineering.deploys]}
  - {name: Platform, description: The team that runs the servers., sources: [handbook.on-call]}
  - {name: Skerry Cloud, description: A hosting company., sources: [finance.contracts]}

relations:
  - {subject: Platform, predicate: operates, object: Harbour, sources: [handbook.on-call]}
  - {subject: Harbour, predicate: is hosted by, object: Skerry Cloud, sources: [finance.contracts]}

assets:
  - id: engineering.incident-summary
    kind: prompt
    title: Incident summary
    description: Explain an outage to those who were not there.
    template: |
      Summarize this incident of {{service}} in three sentences, and blame nobody.
      {{notes}}
    variables:
      - {name: service, description: What failed.}
      - {name: notes, description: The timeline., required: false}

  - id: engineering.rollback
    kind: instruction
    title: Roll back a deploy
    steps:
      - Tell the Platform team.
      - Run `harbour rollback`.
      - Book a test ticket.
    links:
      - {relation: related, assetId: engineering.incident-summary}

  - {kind: skill, space: engineering, folder: release-notes}

  - id: finance.outage-refunds
    kind: instruction
    title: Refund tickets after an outage
    steps: [List the failed bookings., Refund each in full.]

  - id: engineering.on-call
    kind: pack
    title: Ready for on-call
    description: What to know before a first week on call.
    links:
      - {relation: includes, assetId: engineering.rollback}
      - {relation: includes, assetId: engineering.incident-summary}
      - {relation: includes, assetId: finance.outage-refunds}
