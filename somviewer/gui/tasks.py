"""The window's tasks in their order, and every view that can be drawn as a figure."""

from somviewer.gui.data.data_task import DATA_TASK
from somviewer.gui.map.map_task import MAP_TASK
from somviewer.gui.monitor.monitor_task import MONITOR_TASK
from somviewer.gui.predict.predict_task import PREDICT_TASK
from somviewer.gui.segments.segments_task import SEGMENTS_TASK

TASKS = {task.name: task for task in (DATA_TASK, MAP_TASK, SEGMENTS_TASK, PREDICT_TASK, MONITOR_TASK)}
VIEWS = {view.name: view for task in TASKS.values() for view in task.views}
