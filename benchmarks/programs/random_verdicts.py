"""Empties a site's queue through the worker's own transactions, with coin flips for verdicts."""

import random

from django.db import connection, transaction

from judging.models import JudgeVersion, Verdicts
from judging.services import claims, leases
from kinds import bits
from perilune.flows.scoring import publish_score

# Stands in for autovacuum, which looks once a minute. Judging these for real takes two or more.
VACUUM_EVERY = 10


def answer(vacuum: bool) -> dict[str, object]:
    chance = random.Random(0)
    whole = Verdicts.objects.filter(missing=0)
    from_checks = whole.count()
    judge_id = JudgeVersion.objects.get().pk
    lease_id = leases.take(judge_id)
    while job := claims.claim_job(lease_id, judge_id, bulk=False):
        for need, vector in claims.advance(lease_id, job, publish_score):
            size = need.copy.size
            flips = chance.getrandbits(size)
            # Saved half done and then whole, since each save leaves a dead row in PostgreSQL.
            for done in (bits.all_set(size // 2), bits.all_set(size)):
                vector.yes, vector.missing = flips & done, bits.all_set(size) & ~done
                with transaction.atomic():
                    claims.save_verdicts(lease_id, [vector])
        claims.advance(lease_id, job, publish_score)
        if vacuum and job.evaluation.pk % VACUUM_EVERY == 0:
            with connection.cursor() as cursor:
                cursor.execute(f"VACUUM {Verdicts._meta.db_table}")
    leases.release(lease_id)
    return {"vectors": whole.count() - from_checks} | sizes(Verdicts._meta.db_table)


def sizes(table: str) -> dict[str, object]:
    if connection.vendor == "sqlite":
        query = """
            SELECT sum(pgsize), sum(pgsize * (type = 'index'))
            FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name = %s
        """
    else:
        query = "SELECT pg_total_relation_size(t), pg_indexes_size(t) FROM to_regclass(%s) AS t"
    with connection.cursor() as cursor:
        cursor.execute(query, [table])
        total, indexes = cursor.fetchone()
    release = ".".join(map(str, connection.get_database_version()))
    return {"database": f"{connection.display_name} {release}", "total": total, "indexes": indexes}
