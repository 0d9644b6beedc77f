"""The `publish` asset, and what the rest of the graph needs to know of the published release."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from liel_assets.config.reading import Language
from liel_assets.defs.checks import CHECKS, Figures, judge
from liel_assets.defs.guard import digest
from liel_assets.defs.nodes import Node, Outcome, Run
from liel_assets.defs.sources import download_folder, prune_downloads, recorded_source
from liel_assets.errors import LielError
from liel_assets.progress import Facts
from liel_assets.store import folders
from liel_assets.store.publishing import publish, readable_details, readable_history
from liel_assets.store.release import Release

_TABLES = ("index", "database")
_TRAINED = ("held_out", "weights", "evaluation")


@dataclass(frozen=True)
class Publisher:
    run: Run
    language: Language

    def published(self) -> Release | None:
        return next(iter(self._kept_releases()), None)

    def weights_in_use(self) -> Path | None:
        """The newest published models folder that is whole."""
        for release in self._kept_releases():
            if not any(name.startswith("models/") for name in folders.damaged_files(release.path)):
                return release.models if release.models.is_dir() else None
        return None

    def baseline(self) -> Figures:
        """The figures to compare a new release with. A rolled-back one is not published, so needs none."""
        if self.run.accept_drop or self._is_withdrawn():
            return {}
        return readable_details(self.published()).get("figures", {})

    def update(self) -> Outcome:
        outputs, lang, current = self.run.outputs, self.language.code, self.published()
        if current and self._is_withdrawn():
            note = f"stays rolled back until its dump or settings change, or `liel build {lang} --republish`"
            return self._outcome(current, built=False, note=note)

        outputs.require(*map(self._key, _TABLES))
        # Weights and scores from another index never join this one: it goes out with the weights in use.
        trained = all(outputs.matches_inputs(self._key(name)) for name in _TRAINED)
        if trained:
            outputs.require(*map(self._key, _TRAINED))
        versions = {name: outputs.version(self._key(name)) for name in _TABLES}
        if trained:
            versions |= {name: outputs.version(self._key(name)) for name in ("held_out", "weights")}

        published = readable_details(current).get("versions", {})
        is_same = versions.items() <= published.items()
        if current and is_same and not self.run.force and not folders.damaged_files(current.path):
            return self._outcome(current, built=False)
        release = self._publish(versions, self._checked_figures(trained), trained)
        self._prune_downloads()
        return self._outcome(release, built=True)

    def _checked_figures(self, trained: bool) -> Figures:
        """Dagster's checks block only their own run, so they are repeated for a `publish` that runs alone."""
        names = {check.asset for check in CHECKS if trained or check.asset not in _TRAINED} | {"pages"}
        manifests = {name: self.run.outputs.manifest(self._key(name)) for name in sorted(names)}
        figures = {name: manifest.facts for name, manifest in manifests.items() if manifest}
        baseline = self.baseline()
        if failures := [
            verdict.reason for verdict in judge(figures, baseline).values() if not verdict.passed
        ]:
            raise LielError(" ".join(failures))
        return {**baseline, **figures}

    def _publish(self, versions: dict[str, str | None], figures: Figures, trained: bool) -> Release:
        config, lang = self.run.config, self.language.code
        source = recorded_source(self.run.outputs, lang)
        remote = source.remote_release() if source else None
        details = {
            "origin": self._origin(),
            "source": source and source.label,
            "partial": self.language.settings.partial,
            "download": remote and download_folder(config, remote).name,
            "versions": versions,
            "figures": figures,
        }
        with TemporaryDirectory(prefix=".weights-", dir=self._folder("index").parent) as temporary:
            models = self._folder("weights") if trained else self._copy_weights_in_use(Path(temporary))
            content = [folders.checksum(path) for path in folders.content_files(models)]
            return publish(
                config.home.root,
                lang,
                index=self._folder("index"),
                database=self._folder("database") / "kb.duckdb",
                models=models,
                held_out=self._folder("held_out") if trained else None,
                release_id=f"{remote.date if remote else 'local'}-{digest(versions, content)[:8]}",
                details=details,
                keep=config.keep_releases,
            )

    def _copy_weights_in_use(self, out: Path) -> Path:
        from liel_assets.training.selection import choose_weights

        incumbent = self.weights_in_use()
        choose_weights(out, index=self._folder("index"), held_out=None, trained=[], incumbent=incumbent)
        return out

    def _prune_downloads(self) -> None:
        in_use = {readable_details(release).get("download", "") for release in self._kept_releases()}
        prune_downloads(self.run.config, self.language.code, in_use)

    def _origin(self) -> str:
        """What a rollback withdraws: this dump with these settings, whatever the code or the weights."""
        settings = vars(self.language.settings) | {"memory_limit": None, "threads": None}
        return digest(self.run.outputs.version(self._key("release")), settings)

    def _is_withdrawn(self) -> bool:
        withdrawn = readable_history(self.run.config.home.root, self.language.code).withdrawn
        return not (self.run.republish or self.run.force) and self._origin() in withdrawn

    def _kept_releases(self) -> list[Release]:
        return readable_history(self.run.config.home.root, self.language.code).releases

    def _key(self, name: str) -> str:
        return f"{self.language.code}/{name}"

    def _folder(self, name: str) -> Path:
        return self.run.outputs.folder(self._key(name))

    def _outcome(self, release: Release, *, built: bool, **more: str) -> Outcome:
        entities = readable_details(release).get("figures", {}).get("entities", {}).get("rows", 0)
        facts: Facts = {"rows": entities, "release": release.id, "database": str(release.database), **more}
        return Outcome(release.id, facts, built)


def publish_node(language: Language) -> Node:
    return Node(
        f"{language.code}/publish",
        "The release that linkers open: the tables, the index and the weights, switched in together.",
        lambda run: Publisher(run, language).update(),
        tuple(f"{language.code}/{name}" for name in (*_TABLES, *_TRAINED)),
    )
