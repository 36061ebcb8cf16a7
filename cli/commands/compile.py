"""`compile kqg_cot`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..options import Encoding, GraphSources, Language, LexiconFile, ModelOptions, Seed, with_model_options
from ..outputs import back_up, check_program_output

_STARTER_TEST_EVERY = 6


@with_model_options
def compile_program(
    models: ModelOptions,
    program: Annotated[Literal["kqg_cot"], Argument()],
    pool: Annotated[Path | None, Option(help="Forms, with or without questions. [default: the starter data]")] = None,
    method: Annotated[
        str, Option(help="default, paper, template, or a baseline or ablation of the paper.")
    ] = "default",
    k: Annotated[int, Option("--k", min=0, help="How many demonstrations.")] = 12,
    labels: Annotated[int | None, Option(min=0, help="Read at most this many of the pool's questions.")] = None,
    demos: Annotated[Path | None, Option(help="Demonstrations to use instead of picking any.")] = None,
    teacher: Annotated[str | None, Option(help="A model that words relations, and writes missing questions.")] = None,
    lexicon: LexiconFile = None,
    graph: GraphSources = None,
    language: Language = "en",
    finetune: Annotated[bool, Option("--finetune", help="Train the embedded model to write these questions.")] = False,
    out: Annotated[Path, Option(help="Where the program is saved.")] = Path("compiled/kqg_cot.json"),
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Compile the program that turns logical forms into questions."""
    check_program_output(out, [pool, demos, lexicon, *(graph or ())])
    import dspy

    from ...data import read_lexicon, starter_questions
    from ...lm.batching import answered
    from ...optimizers import StructureClusteredFewShot
    from ...optimizers.questions.writer_search import check_replies
    from ...programs import KQGCoT
    from ..graphs import opened_graph
    from ..session import session
    from ..tasks.questions.inputs import usable_questions
    from ..tasks.questions.summary import SHOWN, offer_demonstrations, offer_lexicon, show_compiled

    student = KQGCoT(read_lexicon(lexicon) if lexicon else None)
    with opened_graph(graph or (), language) as source:
        if source:
            student.use_schema(source.entries())
        given = usable_questions(demos, encoding, student.lexicon, source) if demos else None
        rows = usable_questions(pool, encoding, student.lexicon, source) if pool else []
    unseen = []
    if not pool and not demos:
        rows = starter_questions()
        unseen = rows[::_STARTER_TEST_EVERY]
        del rows[::_STARTER_TEST_EVERY]
    with session(models) as current:
        name = current.one_model()
        lms = current.connect([name, *filter(None, [teacher])])
        optimizer = StructureClusteredFewShot(k, method, labels, given, lms.get(teacher or ""), seed, finetune)
        with dspy.context(lm=lms[name]):
            compiled = optimizer.compile(student, trainset=rows)
            if models.dry_run:
                return
            current.stage("Trying the program")
            tried = unseen or rows[:SHOWN] or (given or [])[:SHOWN]
            predictions = answered(compiled.stream(tried))
    check_replies(predictions)
    back_up(out)
    compiled.save(out)
    show_compiled(compiled, tried, predictions, bool(unseen))
    print(f"Saved {out}")
    offer_lexicon(compiled, [*rows, *(given or ())], out)
    if not demos:
        offer_demonstrations(compiled, out)
