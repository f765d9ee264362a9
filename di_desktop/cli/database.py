"""`di-desktop database ACTION`, with which the database server's administrator keeps a shared archive."""

import sys
from argparse import ArgumentError, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from dataclasses import replace
from functools import partial
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING

from di_desktop.cli.interruption import interruptible
from di_desktop.cli.language import worded
from di_desktop.cli.login import with_password
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.standards import GREULICH_PYLE
from di_desktop.records.department import Role, User
from di_desktop.settings.database import parse_address
from di_desktop.settings.folders import archive_folder, settings_folder
from di_desktop.settings.preferences import load_settings

if TYPE_CHECKING:
    from di_desktop.records.postgres.server import Server

_ACTIONS = {
    "create": msg("create the database, its tables and its roles"),
    "add-user LOGIN": msg("add a user, or change one's name, roles or password"),
    "remove-user LOGIN": msg("take a user's roles away"),
    "users": msg("list the users"),
    "import [FILE]": msg("move in this computer's archive, another's file or a backup"),
    "check": msg("compare every image with its checksum"),
    "migrate": msg("bring the archive up to this release"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "\n".join(
        [worded(msg("actions:")), *(f"  {action:<19} {worded(purpose)}" for action, purpose in _ACTIONS.items())]
    )

    def add(*names: str, purpose: Message, **options: object) -> None:
        parser.add_argument(*names, help=worded(purpose), **options)  # type: ignore[arg-type]

    add("action", metavar="ACTION", choices=[each.split()[0] for each in _ACTIONS], purpose=msg("one of those below"))
    add("subject", metavar="LOGIN|FILE", nargs="?", purpose=msg("what the action is about"))
    add("--url", purpose=msg("the archive's postgresql:// URL, in place of the setting database"))
    add("--login", purpose=msg("the login of the database server's administrator, such as postgres"))
    add("--name", purpose=msg("add-user: the name that reports print"))
    add("--role", action="append", choices=[each.value for each in Role], purpose=msg("add-user: may be repeated"))
    add("--password-stdin", action="store_true", purpose=msg("add-user: read the user's password from standard input"))
    add("--keep-duplicates", action="store_true", purpose=msg("import: also take images that are there already"))


def run(arguments: Namespace) -> int:
    from di_desktop.cli.terminal import tell
    from di_desktop.records.postgres.server import Server

    _check(arguments)
    if not (url := arguments.url or load_settings().database):
        raise ProductError(msg("Say which database: put its URL into the setting database, or give it with --url."))
    server = Server(url, given_login=arguments.login)
    with interruptible():
        if said := _act(with_password(partial(_logged_in, server)), arguments):
            tell(said)
    return 0


def _check(arguments: Namespace) -> None:
    action, problem = arguments.action, None
    if action in ("add-user", "remove-user") and not arguments.subject:
        problem = msg("{action} needs the user's login", action=action)
    elif action in ("create", "users", "check", "migrate") and arguments.subject:
        problem = msg("{action} takes no further word; give a URL with --url", action=action)
    elif action == "add-user" and not arguments.role:
        problem = msg("add-user needs --role")
    elif action == "add-user" and not arguments.name and arguments.role != [Role.SERVICE]:
        problem = msg("add-user needs --name, which reports print")
    if problem:
        raise ArgumentError(None, worded(problem))
    try:
        if arguments.url:
            parse_address(arguments.url)
    except ValueError as error:
        raise ArgumentError(None, str(error)) from None


def _logged_in(server: "Server", password: str | None) -> "Server":
    server = replace(server, password=password)
    server.try_login()
    return server


def _act(server: "Server", arguments: Namespace) -> Message | None:
    from di_desktop.cli.terminal import output, printable
    from di_desktop.records.postgres import schema, users

    match arguments.action:
        case "create":
            schema.create(server)
            return msg("The shared archive is ready. Add its users with: di-desktop database add-user")
        case "add-user":
            user = User(arguments.subject, arguments.name or arguments.subject, frozenset(map(Role, arguments.role)))
            users.add_user(server, user, _new_password(user.login, arguments.password_stdin))
            return msg("{login} is a user, with the roles: {roles}.", login=user.login, roles=", ".join(arguments.role))
        case "remove-user":
            users.remove_user(server, arguments.subject)
            return msg("{login} is no longer a user. What it signed stays as it is.", login=arguments.subject)
        case "users":
            for user in users.list_users(server):
                output("\t".join(map(printable, (user.login, user.name, " ".join(sorted(user.roles))))))
            return None
        case "check":
            schema.check(server)
            return msg("Every image matches its checksum.")
        case "migrate":
            schema.migrate(server)
            return msg("The shared archive is up to date.")
    return _import(server, arguments.subject, arguments.keep_duplicates)


def _new_password(login: str, is_from_stdin: bool) -> str | None:
    if is_from_stdin:
        if not (password := sys.stdin.readline().rstrip("\r\n")):
            raise ProductError(msg("Standard input held no password. Nothing was changed."))
        return password
    if not sys.stdin.isatty():
        return None
    password = getpass(worded(msg("New password for {login} (Enter alone sets none): ", login=login)))
    if password and password != getpass(worded(msg("The same again: "))):
        raise ProductError(msg("The two passwords differ. Nothing was changed."))
    return password or None


def _import(server: "Server", file: str | None, keep_duplicates: bool) -> Message:
    """Moves an archive in. This computer's own takes the standard and fits with it by which it was read."""
    from di_desktop.cli.terminal import progress_bar, tell
    from di_desktop.clinical.chn_fits.files import read_fits, site_fits_path
    from di_desktop.records.archive import FILE_NAME
    from di_desktop.records.postgres.moving import move_in

    source, standard, fits = Path(file or archive_folder()), None, None
    if source.resolve() in (archive_folder().resolve(), archive_folder().resolve() / FILE_NAME):
        chosen, own_fits = load_settings().standard, settings_folder() / site_fits_path().name
        standard = None if chosen == GREULICH_PYLE else chosen
        fits = read_fits(own_fits) if own_fits.exists() else None
    with progress_bar(msg("Moving")) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        moved = move_in(server, source, archive_folder(), keep_duplicates, show, standard, fits)
    if moved.has_standard:
        tell(msg("This computer's standard, {standard}, is now the department's.", standard=standard))
    if moved.has_fits:
        tell(msg("This computer's CHN fits are now the department's."))
    return msg(
        "Moved in and verified. Studies: {records}. Signed versions, marked as typed: {versions}. "
        "The original in {path} is unchanged; delete it once you no longer need it.",
        records=moved.records,
        versions=moved.versions,
        path=source,
    )
