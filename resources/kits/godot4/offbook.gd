class_name Offbook
extends Node
## Starts an Offbook server and talks to its characters, one reply at a time.

signal started
## Comes before any text: {score, threshold, fired, kind, pinned}.
signal gate_decided(gate: Dictionary)
signal text_received(piece: String)
signal replied(reply: String, gate: Dictionary)
signal failed(message: String)

## Relative to the project in the editor, and to the executable in an exported game.
@export var pack_folder := "offbook"
@export var server_options := PackedStringArray()
## Set by start_server(). Set it yourself to use a server that is running already.
@export var port := 13333
## Quest state, the player's name and the like.
@export_multiline var game_text := ""
## The messages so far, by character. Save it with the game.
var histories := {}

## Past this, the older half goes at once, so that the server's cache serves most turns.
const KEPT_MESSAGES := 1024

var _pid := -1
var _ready_file := ""
var _http := HTTPClient.new()
var _turn := {}


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS  # Dialogue often pauses the game.


func start_server() -> void:
	stop_server()
	var pack := pack_folder
	if not pack.is_absolute_path():
		var base := OS.get_executable_path().get_base_dir()
		pack = (ProjectSettings.globalize_path("res://") if OS.has_feature("editor") else base).path_join(pack)
	var mac := "macos" if OS.has_feature("arm64") else "macos-intel"
	var platform: String = {"Windows": "windows", "macOS": mac}.get(OS.get_name(), "linux")
	var server := pack.path_join("server").path_join(platform)
	var node := server.path_join("bin/node.exe" if platform == "windows" else "bin/node")
	if not FileAccess.file_exists(node):
		failed.emit("There is no server at %s. Export the pack with one for this platform." % server)
		return
	if platform != "windows":
		OS.execute("chmod", ["+x", node])  # A copy made on Windows has lost this.
	_ready_file = OS.get_user_data_dir().path_join("offbook-%d-%d.json" % [OS.get_process_id(), get_instance_id()])
	DirAccess.remove_absolute(_ready_file)
	var arguments := PackedStringArray([server.path_join("app/out/main/server.js"), pack, "--port", "0"])
	arguments.append_array(["--parent", str(OS.get_process_id()), "--ready-file", _ready_file])
	_pid = OS.create_process(node, arguments + server_options)


func stop_server() -> void:
	if _pid > 0:
		OS.kill(_pid)
	_pid = -1
	_ready_file = ""


## With a JSON schema, the reply is JSON text.
func say(character: String, message: String, schema := {}) -> void:
	cancel()
	var said := {"role": "user", "content": message}
	var messages: Array = [{"role": "system", "content": game_text}]
	messages.append_array(histories.get(character, []))
	messages.append(said)
	var body := {"model": character, "messages": messages, "stream": true}
	if not schema.is_empty():
		body["json_schema"] = schema
	_turn = {"character": character, "said": said, "body": JSON.stringify(body), "reply": "", "gate": {}}
	_turn["unread"] = PackedByteArray()
	_http.connect_to_host("127.0.0.1", port)


func cancel() -> void:
	_http.close()
	_turn = {}


func _exit_tree() -> void:
	stop_server()


func _process(_delta: float) -> void:
	if _ready_file != "":
		_watch_start()
	if _turn.is_empty():
		return
	_http.poll()
	var status := _http.get_status()
	if status == HTTPClient.STATUS_CONNECTED and _turn.has("body"):
		_http.request(HTTPClient.METHOD_POST, "/v1/chat/completions", ["Content-Type: application/json"], _turn["body"])
		_turn.erase("body")
	elif status == HTTPClient.STATUS_BODY:
		_read_body()
	elif status not in [HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING, HTTPClient.STATUS_REQUESTING]:
		# A refusal is one JSON object, with no line break after it.
		var rest: String = _turn["unread"].get_string_from_utf8()
		var refusal = JSON.parse_string(rest) if rest.begins_with("{") else null
		_fail(refusal["error"]["message"] if refusal else "The Offbook server does not answer.")


func _watch_start() -> void:
	var is_running := _pid > 0 and OS.is_process_running(_pid)
	var state = {"error": "The Offbook server stopped while it was starting."}
	if FileAccess.file_exists(_ready_file):
		state = JSON.parse_string(FileAccess.get_file_as_string(_ready_file))
		DirAccess.remove_absolute(_ready_file)
	elif is_running:
		return
	_ready_file = ""
	if state.has("error"):
		_pid = -1
		failed.emit(state["error"])
	else:
		port = int(state["port"])
		started.emit()


func _read_body() -> void:
	var turn := _turn
	var unread: PackedByteArray = turn["unread"]
	while _http.get_status() == HTTPClient.STATUS_BODY:
		var chunk := _http.read_response_body_chunk()
		if chunk.is_empty():
			break
		unread.append_array(chunk)
	# Only whole lines are decoded, as a chunk may end inside a letter.
	var end := unread.rfind(10) + 1
	turn["unread"] = unread.slice(end)
	for line in unread.slice(0, end).get_string_from_utf8().split("\n", false):
		if is_same(turn, _turn):  # A signal's handler may have begun another turn.
			_take(line.trim_prefix("data: "))


func _take(data: String) -> void:
	var turn := _turn
	if data == "[DONE]":
		var history: Array = histories.get(turn["character"], [])
		history.append_array([turn["said"], {"role": "assistant", "content": turn["reply"]}])
		histories[turn["character"]] = history.slice(KEPT_MESSAGES >> 1) if history.size() > KEPT_MESSAGES else history
		cancel()
		replied.emit(turn["reply"], turn["gate"])
		return
	var event: Dictionary = JSON.parse_string(data)
	if event.has("error"):
		_fail(event["error"]["message"])
	elif turn["gate"].is_empty():
		turn["gate"] = event["gate"]
		gate_decided.emit(event["gate"])
	elif event["choices"][0]["delta"]["content"] != "":
		turn["reply"] += event["choices"][0]["delta"]["content"]
		text_received.emit(event["choices"][0]["delta"]["content"])


func _fail(message: String) -> void:
	cancel()
	failed.emit(message)
