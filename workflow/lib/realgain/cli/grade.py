"""`realgain grade`, `realgain fakes` and `realgain false-passes`."""

import argparse
import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import realgain
from realgain.cli import arguments, outputs
from realgain.cli.outputs import EXIT_DEFECT_FOUND, print_result

if TYPE_CHECKING:
    import pandas as pd

    from realgain.finding import Finding

GRADER_KINDS = "numeric, math, choice, text, containment, token_f1, code, judge_score or judge_verdict"


def register_command(commands: arguments.Subparsers) -> None:
    """Add `grade`, `fakes` and `false-passes` to `commands`."""
    grade_parser = commands.add_parser(
        "grade",
        help="grade raw answers",
        description=f"Grade rows of id, kind, response and reference. A kind is {GRADER_KINDS}.",
    )
    grade_parser.add_argument("answers", metavar="ANSWERS")
    grade_parser.set_defaults(command=_run_grade)

    fakes_parser = commands.add_parser(
        "fakes",
        help="see which worthless answers a grader accepts (D4)",
        description="Make worthless answers for rows of id, kind and reference, and grade them. To test "
        "a grader of your own, --write them, add a score column, and give that file with --scored. "
        "Exits 3 if any is accepted.",
    )
    fakes_parser.add_argument("answers", metavar="ITEMS")
    mode_group = fakes_parser.add_mutually_exclusive_group()
    mode_group.add_argument("--write", metavar="PATH", help="only write the fake answers, as JSON Lines")
    mode_group.add_argument(
        "--scored", action="store_true", help="ITEMS holds fake answers with your grader's scores"
    )
    fakes_parser.add_argument(
        "--accepts-from", type=float, metavar="SCORE", help="the lowest score that counts as accepted"
    )
    fakes_parser.set_defaults(command=_run_fakes)

    false_passes_parser = commands.add_parser(
        "false-passes",
        help="run programs that pass their tests on further inputs (D7)",
        description="For rows of code answers with further_tests, or with a solution and further_inputs. "
        "Exits 3 if programs that pass the visible tests are wrong.",
    )
    false_passes_parser.add_argument("answers", metavar="ANSWERS")
    false_passes_parser.set_defaults(command=_run_false_passes)

    for parser in (grade_parser, fakes_parser):
        parser.add_argument("--kind", help="for the rows that name none")
    for parser in (grade_parser, false_passes_parser):
        arguments.add_timeout_option(parser)
    for parser in (grade_parser, fakes_parser, false_passes_parser):
        arguments.add_column_option(parser)
        arguments.add_json_option(parser)


def _run_grade(options: argparse.Namespace) -> int:
    from realgain.report.terminal import format_grades
    from realgain.scores.rows import to_records

    outputs.protect_inputs([options.answers], [options.json])
    graded = realgain.grade(
        options.answers,
        kind=options.kind,
        columns=dict(options.column),
        **arguments.get_provided_options(options, "seconds"),
    )

    def render_json() -> str:
        rows = to_records(graded)
        row_groups = {
            "outcomes": [row for row in rows if row["outcome"]],
            "left_out": [row for row in rows if not row["outcome"]],
        }
        summary = {"format_version": 1, "unmarked_credit": _compute_unmarked_credit(graded)}
        return json.dumps(summary | row_groups, indent=2) + "\n"

    print_result(options.json, render_json, lambda: format_grades(graded) + _format_credit(graded))
    return 0


def _compute_unmarked_credit(graded: pd.DataFrame) -> float | None:
    """Return the proportion of the credit in `graded` that came from unmarked prose, if there is credit."""
    credit = graded["score"].sum()
    return float(graded["score"][graded["is_unmarked"]].sum() / credit) if credit else None


def _format_credit(graded: pd.DataFrame) -> str:
    lines = []
    if (graded["score"] % 1 > 0).any():
        lines.append(f"The mean score, with partial credit, is {graded['score'].mean():.3f}.")
    if proportion := _compute_unmarked_credit(graded):
        lines.append(f"{proportion:.1%} of the credit comes from unmarked prose.")
    return "\n\n" + "\n".join(lines) if lines else ""


def _run_fakes(options: argparse.Namespace) -> int:
    outputs.protect_inputs([options.answers], [options.json, options.write])
    columns = dict(options.column)
    if options.scored:
        return _print_diagnostic(
            options,
            realgain.accepted_fakes(options.answers, accepts_from=options.accepts_from, columns=columns),
        )
    null_responses = realgain.fake_answers(options.answers, kind=options.kind, columns=columns)
    if options.write:
        outputs.save_output(
            options.write,
            "".join(json.dumps(row, default=list) + "\n" for row in null_responses.to_dict("records")),
        )
        print(
            f"Wrote {len(null_responses):,} fake answers. "
            "Add a score to each, then run: realgain fakes --scored FILE"
        )
        return 0
    scored = null_responses.assign(score=realgain.grade(null_responses)["score"])
    return _print_diagnostic(options, realgain.accepted_fakes(scored, accepts_from=options.accepts_from))


def _run_false_passes(options: argparse.Namespace) -> int:
    outputs.protect_inputs([options.answers], [options.json])
    return _print_diagnostic(
        options,
        realgain.false_passes(
            options.answers,
            columns=dict(options.column),
            **arguments.get_provided_options(options, "seconds"),
        ),
    )


def _print_diagnostic(options: argparse.Namespace, finding: Finding) -> int:
    from realgain.report.terminal import format_diagnostic

    print_result(
        options.json, lambda: json.dumps(asdict(finding), indent=2) + "\n", lambda: format_diagnostic(finding)
    )
    return EXIT_DEFECT_FOUND if finding.status == "fails" else 0
