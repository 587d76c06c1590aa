"""The rules. Each takes two specs, or two ops as a pair, and gives findings."""

from verbset_generator.diff.entrances import pairs
from verbset_generator.diff.findings import Finding
from verbset_generator.diff.rules import (
    application,
    arguments,
    errors,
    exposure,
    flags,
    ops,
    policy,
    readings,
    results,
    settings,
    shadows,
)
from verbset_generator.model import Spec

_OF_SPECS = (
    application.names,
    application.types,
    application.mcp_server,
    application.leniency,
    application.limits,
    application.authentication,
    ops.lost_entrances,
    ops.new_entrances,
    shadows.taken_calls,
    errors.declared,
    settings.declared,
    exposure.guards,
)
_OF_PAIRS = (
    ops.route,
    arguments.types,
    arguments.groups,
    arguments.reaches,
    arguments.settings,
    arguments.headers,
    readings.widened,
    flags.spellings,
    flags.positions,
    results.form,
    results.printing,
    errors.raised,
    policy.confirmation,
    policy.scopes,
    policy.limits,
    policy.long_work,
    exposure.effect,
    exposure.attachment,
    exposure.logging,
)


def compare(old: Spec, new: Spec) -> list[Finding]:
    found = [finding for rule in _OF_SPECS for finding in rule(old, new)]
    found += [finding for pair in pairs(old, new) for rule in _OF_PAIRS for finding in rule(pair)]
    return sorted(dict.fromkeys(found), key=lambda own: (own.subject != old.name, own.subject))
