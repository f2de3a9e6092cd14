from accounts.models import User

ORGANIZER, ENTRANT = "demo-organizer", "demo-entrant"


def holds_demo() -> bool:
    # Anyone may sign up under the name, and that must not stop a site from starting.
    return User.objects.filter(username=ORGANIZER, is_organizer=True).exists()
