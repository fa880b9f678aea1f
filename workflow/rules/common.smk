# Load the config, plan all steps, and give the rules their few helpers.

import shutil
import sys
from functools import cache

from snakemake.settings.enums import RerunTrigger
from snakemake.settings.types import DeploymentMethod

from lorelab.errors import LorelabError
from lorelab.experiment.config import DEFAULT_CONFIG, load_config
from lorelab.experiment.controller import take_control, wait_for_jobs
from lorelab.experiment.dag import Dag, one_of, outdated_notice, python_for_shell
from lorelab.experiment.due import is_finished
from lorelab.experiment.home import python_note
from lorelab.experiment.leaks import leak_notices
from lorelab.experiment.plan import Plan, outputs_of
from lorelab.report.closing import closing_words

try:
    # lorelab reads the files itself: Snakemake's reader turns the language `no` into False.
    config_files = list(workflow.overwrite_configfiles or [DEFAULT_CONFIG])
    plan = Plan(load_config(config_files, workflow.config_settings.config))
    if workflow.is_main_process:
        for notice in filter(
            None, [*plan.notices, outdated_notice(plan), *leak_notices(plan.steps)]
        ):
            logger.warning(notice)
except LorelabError as error:
    sys.exit(f"lorelab: {error}")

# Few configs need conda, so the profile cannot ask for it: without conda even `-n` would fail.
TOOLS = sorted({step.tool for step in plan.steps if step.tool})
if TOOLS and shutil.which("conda"):
    workflow.deployment_settings.deployment_method |= {DeploymentMethod.CONDA}

sys.executable = python_for_shell()
LOCKS = []
ROOT = plan.root
LOCATE = f"{workflow.basedir}/workflow/external/locate.py"
STEPS = {str(step.folder): step for step in plan.steps}


@cache
def get_dag():
    """Snakemake tells what is forced only after it has read the rules, so this waits."""
    asked = workflow.dag_settings
    forced = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
    if workflow.is_main_process and workflow.executor_plugin and not workflow.dryrun:
        try:
            LOCKS.append(take_control(ROOT))
        except LorelabError as error:
            sys.exit(f"lorelab: {error}")
        # On a cluster the executor takes such jobs over, and need not wait.
        if workflow.local_exec:
            wait_for_jobs(plan.steps)
    dag = Dag(plan, forced, asked.forceall)
    if workflow.is_main_process:
        if set(asked.rerun_triggers) != {RerunTrigger.MTIME}:
            sys.exit(
                "lorelab: Snakemake's other triggers would retrain finished runs. "
                "Pass --rerun-triggers mtime, as profiles/default does."
            )
        dag.start()
    return dag


def get_step(wildcards):
    return STEPS[wildcards.folder]


def get_inputs(wildcards):
    step = get_step(wildcards)
    inputs = get_dag().inputs(step)
    return [python_of(step.tool), *inputs] if inputs and step.tool else inputs


def python_of(tool):
    return str(python_note(ROOT, tool))


def get_summary(stage):
    return lambda wildcards: STEPS[f"{ROOT}/records/{stage}/{wildcards.name}"]


def get_summary_inputs(stage):
    return lambda wildcards: get_dag().inputs(get_summary(stage)(wildcards))


def get_training_threads(wildcards):
    """Two trainings at a time use the cores better than one, and still fit on a GPU."""
    if workflow.remote_exec:
        return workflow.cores
    if workflow.non_local_exec or workflow.global_resources["_cores"].value is None:
        return 1  # the executor chooses
    return max(1, workflow.cores // 2)


def folders(stage):
    return one_of(step.folder for step in plan.of_stage(stage))


def names(stage):
    return one_of(step.name for step in plan.of_stage(stage))


def outputs(target):
    return [path for step in plan.targets[target] for path in outputs_of(step)]
