"""The uploaded outputs for sentences outside the sample, which are not stored but make the best gold."""

from evaluation.config.study import StudyConfig
from evaluation.judging.screening.automatic_gold import SENTENCES, SpareOutputs
from evaluation.models import Study
from evaluation.storage.casing import upload_style
from evaluation.storage.files import open_files
from evaluation.studies.inputs.materials import read_materials


def spare_outputs(study: Study, config: StudyConfig) -> SpareOutputs:
    """Read the study's files again, unless there is nothing in them for automatic gold."""
    spare = study.items.filter(sampled=False).exclude(text="").order_by("position")
    places = list(spare.values_list("key", "position")[:SENTENCES])
    if not (places and config.screening.makes_gold and any(system.file for system in config.systems)):
        return {}
    with open_files(study) as files:
        columns = read_materials(config, files).outputs.values()
    style = upload_style(study)
    return {key: [style(column[position]) for column in columns] for key, position in places}
