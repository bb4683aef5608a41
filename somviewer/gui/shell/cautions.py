"""What the user must know before trusting the picture. It stays for as long as it is true."""

from dataclasses import replace

from somviewer.core.analysis.checks.finding import Case, Finding
from somviewer.core.analysis.checks.row_checks import misfit
from somviewer.core.analysis.health import flatters
from somviewer.core.errors import AbsentColumns, InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.wording import counted
from somviewer.gui.base.controls import column
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Offer, Session
from somviewer.gui.widgets.banner import Banner
from somviewer.workspace.map.findings import training_entry
from somviewer.workspace.request import Request

# The text, and what would help: "absent" to treat absent columns as missing, "rescale", or nothing.
Caution = tuple[str, str]


class Cautions(AnswerPanel[Caution]):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.banner = Banner("caution", can_close=False)
        self.setLayout(column(self.banner))

    @classmethod
    def compute(cls, request: Request) -> Caution:
        som, data = request.map, request.data
        if request.live or not som:
            return "", ""
        sentences = ["Training was stopped early, so this map is unfinished."] * som.partial
        try:
            evaluation = request.evaluate(som, data) if data else None
        except InputError as error:
            return " ".join([*sentences, str(error)]), "absent" * isinstance(error, AbsentColumns)
        if evaluation and data:
            # What matching the table to the map changed, or could not.
            sentences += [note for note in evaluation.data.notes if note not in data.dataset.notes]
        if evaluation and not evaluation.mapped_rows:
            sentences.append("No row has a value in any feature that counts, so nothing can be measured.")
        elif evaluation and (found := request.memo(_misfit, evaluation)):
            return " ".join([*sentences, found.text]), "rescale"
        elif (
            evaluation
            and flatters(evaluation)
            and (not som.training.data_hashes or training_entry(request, som) is data)
        ):
            sentences.append(
                f"This map has {som.units:,} units for {counted(evaluation.mapped_rows, 'row')}. "
                "If it was trained on them it can learn them by heart, and both errors then flatter it."
            )
        return " ".join(sentences), ""

    def present(self, answer: Caution) -> None:
        offers: dict[str, Offer] = {
            "absent": ("Treat as missing", self._treat_as_missing),
            "rescale": ("Choose a scaling…", self._rescale),
        }
        self.banner.say(answer[0], offers.get(answer[1]))

    def _rescale(self) -> None:
        # The caution holds until a scaling has been chosen.
        self.banner.show()
        self.session.commanded.emit("rescale")

    def _treat_as_missing(self) -> None:
        if data := self.workspace.data:
            self.workspace.change_data("answer", replace(data, absent="missing"))


def _misfit(evaluation: Evaluation) -> Finding | None:
    return misfit(Case(evaluation))
