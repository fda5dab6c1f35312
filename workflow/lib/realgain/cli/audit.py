"""`realgain audit`."""

import argparse

import realgain
from realgain.cli import arguments, outputs
from realgain.cli.outputs import EXIT_DEFECT_FOUND, print_result


def register_command(commands: arguments.Subparsers) -> None:
    """Add the `audit` parser to `commands`."""
    parser = commands.add_parser(
        "audit",
        help="audit a table of a loop's scores",
        description="Compare start and end, test the evaluator, and give a verdict. The table needs item and "
        "score columns; version, truth, task, sample, cluster, run and evaluator each unlock more. "
        "Exits 3 when a diagnostic fails or the gain does not hold.",
    )
    parser.add_argument("scores", metavar="SCORES")
    arguments.add_table_options(parser)
    parser.add_argument(
        "--truth-is-better",
        choices=("higher", "lower"),
        help="default: as the score, but higher for --labels",
    )
    parser.add_argument(
        "--held-out",
        action="store_true",
        help="the score is ground truth, on items that the loop never trained or selected on",
    )
    parser.add_argument("--same-scale", action="store_true", help="score and truth have the same units")
    parser.add_argument(
        "--labels",
        nargs="+",
        action="extend",
        default=[],
        metavar="SHEET",
        help="take the truth from filled sheets that `realgain sheet` drew from SCORES",
    )
    parser.add_argument(
        "--regrade",
        metavar="KIND",
        help="the grader whose grades of the rollouts are the truth (default: inferred from the references)",
    )
    parser.add_argument(
        "--references",
        metavar="FILE",
        help="a table of prompts and references, such as the training set",
    )
    parser.add_argument(
        "--measure",
        action="append",
        default=[],
        metavar="NAME",
        help="add a measure that needs only `scores`, built in or from a plugin; repeatable",
    )
    parser.add_argument(
        "--html", metavar="PATH", help="also write the card as one HTML file, with plots and responses"
    )
    parser.add_argument(
        "--seed", type=int, default=0, help="for the random halves that correct the best version's gain"
    )
    parser.set_defaults(command=run_audit)


def run_audit(options: argparse.Namespace) -> int:
    """Audit the table that `options` names, report the card, and return the exit code."""
    from realgain.report.terminal import format_card

    outputs.protect_inputs(
        [options.scores, *options.labels, *filter(None, [options.references])], [options.json, options.html]
    )
    card = realgain.audit(
        options.scores,
        truth_lower_is_better=options.truth_is_better and options.truth_is_better == "lower",
        held_out=options.held_out,
        same_scale=options.same_scale,
        labels=options.labels,
        regrade=options.regrade,
        references=options.references,
        measures=options.measure,
        seed=abs(options.seed),
        viewer=bool(options.html),
        **arguments.get_table_options(options),
    )
    if options.html:
        from realgain.report.pages import html

        outputs.save_output(options.html, html(card))
    print_result(options.json, card.to_json, lambda: format_card(card))
    return 0 if card.clean else EXIT_DEFECT_FOUND
