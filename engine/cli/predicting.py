"""The prediction for a typed row, as `talweg solve` reports it."""

from engine.common.arrays import Floats
from engine.common.formatting import figure
from engine.problems.report import Json, by_name, finite
from engine.scene.pipeline import Results
from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.evaluation.new_row import NewRow, Prediction, new_row


def row_to_predict(results: Results) -> NewRow | None:
    typed = results.scene.views[PredictionSettings].new_row
    return None if typed is None or not results.scene.table_name else new_row(results.fit, typed)


def prediction_json(results: Results, row: NewRow) -> Json:
    def as_json(x: Floats) -> Json:
        prediction = _predict(results, row, x)
        return {
            "products": by_name(row.problem, prediction.products),
            "linear_predictor": finite(prediction.z),
            "mean": finite(prediction.mean),
            "class": prediction.label,
        }

    reference = row.problem.reference
    return {
        "row": row.texts,
        "terms": by_name(row.problem, row.terms),
        "notes": row.notes,
        "reference": as_json(reference.parameters) if reference.exists else None,
        "runs": [as_json(run.trace.end.state.point.x) for run in results.runs],
    }


def prediction_heading(row: NewRow) -> list[str]:
    values = ", ".join(f"{name} = {text}" for name, text in row.texts.items())
    said = f"The prediction for {values}. Each term gives its coefficient times its value."
    return [said, *row.notes]


def prediction_table(results: Results, row: NewRow) -> list[list[str]]:
    reference = row.problem.reference
    points = [("reference", reference.parameters)] * reference.exists
    points += zip(
        results.labels, (run.trace.end.state.point.x for run in results.runs), strict=True
    )
    predictions = [_predict(results, row, x) for _, x in points]
    table = [["in the table's units", "value", *(name for name, _ in points)]]
    for j, name in enumerate(row.problem.all_names):
        table.append(
            [name, figure(row.terms[j], 8), *(figure(p.products[j], 8) for p in predictions)]
        )
    table.append(["z, their sum", "", *(figure(each.z, 8) for each in predictions)])
    table.append(
        [row.mean_title.replace("−", "-"), "", *(figure(each.mean, 8) for each in predictions)]
    )
    if row.problem.sample.response.positive:
        table.append(["predicted class", "", *(each.label or "" for each in predictions)])
    return table


def _predict(results: Results, row: NewRow, x: Floats) -> Prediction:
    return row.predict(x, results.scene.views[PredictionSettings].cutoff)
