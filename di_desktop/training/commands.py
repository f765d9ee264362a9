"""What each of `di-train`'s commands does."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.chn_fits.files import SHIPPED_FITS, read_fits
from di_desktop.domain.patient import Sex
from di_desktop.networks.description import ScorerConfig, read_description, write_description
from di_desktop.networks.weights import save_weights
from di_desktop.training.atlas.making import Sources, make_atlas
from di_desktop.training.atlas.report import plate_readings, stage_counts
from di_desktop.training.calibration import inspection
from di_desktop.training.calibration.chn_fits import fit_chn, read_stages
from di_desktop.training.calibration.grades import fit_staging, read_ranges
from di_desktop.training.calibration.scores import calibrate
from di_desktop.training.data.foreign import foreign_files
from di_desktop.training.data.hands import load_hands
from di_desktop.training.data.labels import DataError, Label, read_labels, read_landmarks, with_images
from di_desktop.training.evaluation import (
    accuracy,
    estimates,
    locality,
    maturity,
    plots,
    refusal,
    size,
    spoiled,
    stability,
)
from di_desktop.training.fitting import Schedule
from di_desktop.training.graphs import make_graphs
from di_desktop.training.readings import Result, read_all
from di_desktop.training.runs import Run, train
from di_desktop.training.sample import is_sample_boy, write_sample


def _files(options: Namespace, wanted: Callable[[Label], bool] = lambda _: True) -> list[tuple[Label, Path]]:
    return with_images([label for label in read_labels(options.labels) if wanted(label)], options.images)


def _train(options: Namespace) -> None:
    is_scorer = options.command == "scorer"
    scorer = ScorerConfig()
    if is_scorer:
        if options.stages:
            read_stages(options.stages)  # A faulty table must not come to light only after the run.
        sides = read_description(options.models).scorer
        if options.scale:
            sides = ScorerConfig(
                digit_side=options.scale * scorer.digit_side, wrist_side=options.scale * scorer.wrist_side
            )
        scorer = ScorerConfig(
            digit_side=sides.digit_side,
            wrist_side=sides.wrist_side,
            whole_image=options.whole_image,
            random_groups=options.random_groups,
            pab=not options.no_pab,
            cab=not options.no_cab,
        )
    schedule = Schedule(
        steps=options.steps,
        round_steps=options.round_steps,
        learning_rate=options.learning_rate,
        weight_decay=options.weight_decay,
        accelerator=options.device,
        devices=options.devices,
        nodes=options.nodes,
        workers=options.workers,
    )
    copied = {name: value for name, value in vars(options).items() if name in Run.__annotations__}
    if train(Run(network=options.command, scorer=scorer, schedule=schedule, **copied), options.out):
        print(f"The weights are in {options.out}.", flush=True)
        if is_scorer:
            _calibrate_folder(options.out, options, all_unseen=False)


def _calibrate_folder(folder: Path, options: Namespace, all_unseen: bool) -> None:
    """Fits all that belongs to a scorer: calibration, inspector and, given grades, CHN lines and staging."""
    files = _files(options)
    unseen = [file for file in files if all_unseen or file[0].is_held_out]
    seen = [file for file in files if not (all_unseen or file[0].is_held_out)]
    calibrate(folder, unseen, seen, options.device)
    _fit_inspector(folder, seen or unseen, options)
    if options.stages:
        _write_fits(folder, options)
        _write_staging(folder, options)


def _fit_inspector(folder: Path, files: list[tuple[Label, Path]], options: Namespace) -> None:
    """Sharp images and other hospitals' join in, so that neither is taken for a fault."""
    sharp = with_images([label for label, _ in files], options.sharp_images) if options.sharp_images else []
    others = foreign_files(options.other_hands, held_out=False) if options.other_hands else []
    groups = [
        ([(label.sex, path) for label, path in files], options.spoiled_hands),
        ([(label.sex, path) for label, path in sharp], options.spoiled_hands // 2),
        ([(sex, path) for kind, path in others if kind == "pa" for sex in Sex], options.spoiled_hands // 20),
    ]
    examples = inspection.collect(Analyser(options.device, folder), groups)
    inspector = inspection.fit_inspector(examples)
    write_description(save_weights(inspector, "inspector", len(examples), read_description(folder), folder), folder)


def _calibrate(options: Namespace) -> None:
    _calibrate_folder(options.models, options, options.all_rows)


def _write_fits(folder: Path, options: Namespace) -> None:
    path = folder / SHIPPED_FITS.name
    fit_chn(Analyser(options.device, folder), options.images, options.labels, read_stages(options.stages), path)
    print(f"The fits are in {path}.")


def _write_staging(folder: Path, options: Namespace) -> None:
    graded = read_ranges(options.stages)
    files = _files(options, lambda label: label.id in graded)
    print(fit_staging(Analyser(options.device, folder), files, graded, options.third_on_index, folder))


def _fit_stages(options: Namespace) -> None:
    _write_fits(options.models, options)
    _write_staging(options.models, options)


def _fit_chn(options: Namespace) -> None:
    _write_fits(options.models, options)


def _evaluate(options: Namespace) -> None:
    analyser = Analyser(options.device, options.models)
    fits = None if options.quick else read_fits(options.models / SHIPPED_FITS.name, analyser.model_version)
    results, unread = read_all(analyser, _files(options))
    if not results:
        raise DataError(f"No hand was read: {next(iter(unread.values()))}")
    print(f"Model version {analyser.model_version}.\n")
    print(accuracy.accuracy(results), flush=True)
    if options.plot:
        plots.plot_accuracy(results, options.plot)
    if fits is None:
        print(f"{len(results)} of {len(results) + len(unread)} hands were read.")
        return
    print(accuracy.outcomes(results, unread, fits))
    print(estimates.staged_ages(results, fits))
    print(maturity.maturity(analyser, results, options.other_hands))
    if options.marks:
        print(accuracy.centres(results, options.marks))
    sharp: list[Result] = []
    if options.sharp_images:
        sharp, _ = read_all(analyser, with_images(read_labels(options.labels), options.sharp_images))
        print(stability.sharpness(results, sharp))
        print(stability.invariance(analyser, sharp), flush=True)
    print(spoiled.spoiled_hands(analyser, [*sharp, *results[: spoiled.SMALL_HANDS]], fits), flush=True)
    print(spoiled.tight_fields(analyser, results))
    print(locality.locality(analyser, results))
    print(refusal.refusal(analyser, results, options.not_hands, options.other_hands))
    print(size.size(options.models))


def _sample(options: Namespace) -> None:
    write_sample(load_hands(_files(options, is_sample_boy), read_landmarks(options.landmarks)), options.out)


def _atlas(options: Namespace) -> None:
    analyser, files = Analyser(options.device, options.models), _files(options)
    sharp = with_images([label for label, _ in files], options.sharp_images) if options.sharp_images else []
    graded = read_ranges(options.stages or [])
    sources = Sources(files, sharp, read_landmarks(options.landmarks), graded, options.third_on_index)
    contents = make_atlas(sources, options.out)
    print(f"The atlas is in {options.out}.\n")
    for sex in Sex:
        print(plate_readings(analyser, contents, options.out, sex))
    print(stage_counts(contents))


def _graphs(options: Namespace) -> None:
    make_graphs(options.models)
    print(f"The graphs are in {options.models}.")


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    **dict.fromkeys(("scorer", "locator", "finder"), _train),
    "calibrate": _calibrate,
    "fit-chn": _fit_chn,
    "fit-stages": _fit_stages,
    "evaluate": _evaluate,
    "graphs": _graphs,
    "sample": _sample,
    "atlas": _atlas,
}
