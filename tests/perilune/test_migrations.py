import io

from django.core.management import call_command


def test_the_migrations_match_the_models(organizer):
    call_command("makemigrations", "--check", "--dry-run", stdout=(said := io.StringIO()))
    assert "No changes" in said.getvalue()
