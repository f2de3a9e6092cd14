from perilune.cli.groups import life, people, rotating, trust

COMMANDS = (
    *(life.create, life.settings, life.replace, life.clone, life.delete, life.open_, life.close),
    *(life.finalize, life.reveal, life.status, life.record, life.export),
    *(life.announce, life.questions, life.answer),
    *(people.roles, people.guests, people.teams, people.entries, people.examples, people.attempts),
    *(people.disqualify, people.reinstate, people.verify, people.baselines),
    *(rotating.versions, rotating.estimate, rotating.rotate, rotating.moves, rotating.apply),
    *(rotating.discard, rotating.restore),
    *(rotating.pause, rotating.resume, rotating.leak, rotating.cutoff, rotating.void),
    *(trust.checks, trust.label, trust.flags, trust.second_judge, trust.exploits, trust.decide),
)
