"""The plugin's own commands that the gate's messages recommend."""

HISTORY = "assistant/history"
NOW_PLAYING = "assistant/now_playing"
PLAY = "assistant/play"
UNDO = "assistant/undo"
