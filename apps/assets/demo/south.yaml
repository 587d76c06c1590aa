# A made-up orchard, where `grace` works. Its prompt has the same id as one of north's.
format: 1
organization: south

sources:
  - id: engineering.irrigation
    title: Irrigation
    text: Deploys of Sprinkler wait until the harvest is in.

assets:
  - id: engineering.incident-summary
    kind: prompt
    title: Frost report
    template: Describe the frost damage in the {{field}} orchard.
    variables: [{name: field}]
