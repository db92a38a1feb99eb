class_name Offbook
extends Node
# Starts an Offbook server and talks to its characters, one reply at a time.

signal started
# Comes before any text: {score, threshold, fired, kind, pinned}.
signal gate_decided(gate)
signal text_received(piece)
signal replied(reply, gate)
signal failed(message)

# Relative to the project in the editor, and to the executable in an exported game.
export var pack_folder := "offbook"
export var server_options := PoolStringArray()
# Set by start_server(). Set it yourself to use a server that is running already.
export var port := 13333
# Quest state, the player's name and the like.
export(String, MULTILINE) var game_text := ""
# The messages so far, by character. Save it with the game.
var histories := {}

const START_SECONDS := 300
# Past this, the older half goes at once, so that the server's cache serves most turns.
const KEPT_MESSAGES := 1024

var _pid := -1
var _ready_file := ""
var _start_deadline := 0
var _http := HTTPClient.new()
var _turn := {}


func _init() -> void:
	pause_mode = PAUSE_MODE_PROCESS  # Dialogue often pauses the game.


func start_server() -> void:
	stop_server()
	var pack := pack_folder
	if not pack.is_abs_path():
		var base := OS.get_executable_path().get_base_dir()
		pack = (base if OS.has_feature("standalone") else ProjectSettings.globalize_path("res://")).plus_file(pack)
	var mac := "macos" if OS.has_feature("arm64") else "macos-intel"
	var platform: String = {"Windows": "windows", "OSX": mac}.get(OS.get_name(), "linux")
	var server := pack.plus_file("server").plus_file(platform)
	var node := server.plus_file("bin/node.exe" if platform == "windows" else "bin/node")
	if not File.new().file_exists(node):
		emit_signal("failed", "There is no server at %s. Export the pack with one for this platform." % server)
		return
	if platform != "windows":
		OS.execute("chmod", ["+x", node])  # A copy made on Windows has lost this.
	_ready_file = OS.get_user_data_dir().plus_file("offbook-%d-%d.json" % [OS.get_process_id(), get_instance_id()])
	Directory.new().remove(_ready_file)
	_start_deadline = OS.get_ticks_msec() + START_SECONDS * 1000
	var arguments := [server.plus_file("app/out/main/server.js"), pack, "--port", "0"]
	arguments += ["--parent", str(OS.get_process_id()), "--ready-file", _ready_file]
	_pid = OS.execute(node, arguments + Array(server_options), false)


func stop_server() -> void:
	if _pid > 0:
		OS.kill(_pid)
	_pid = -1
	_ready_file = ""


# With a JSON schema, the reply is JSON text.
func say(character: String, message: String, schema := {}) -> void:
	cancel()
	var said := {"role": "user", "content": message}
	var messages: Array = [{"role": "system", "content": game_text}] + histories.get(character, []) + [said]
	var body := {"model": character, "messages": messages, "stream": true}
	if not schema.empty():
		body["json_schema"] = schema
	_turn = {"character": character, "said": said, "body": to_json(body), "reply": "", "gate": {}}
	_turn["unread"] = PoolByteArray()
	_http.connect_to_host("127.0.0.1", port)


func cancel() -> void:
	_http.close()
	_turn = {}


func _exit_tree() -> void:
	stop_server()


func _process(_delta: float) -> void:
	if _ready_file != "":
		_watch_start()
	if _turn.empty():
		return
	_http.poll()
	var status := _http.get_status()
	if status == HTTPClient.STATUS_CONNECTED and _turn.has("body"):
		_http.request(HTTPClient.METHOD_POST, "/v1/chat/completions", ["Content-Type: application/json"], _turn["body"])
		_turn.erase("body")
	elif status == HTTPClient.STATUS_BODY:
		_read_body()
	elif not status in [HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING, HTTPClient.STATUS_REQUESTING]:
		# A refusal is one JSON object, with no line break after it.
		var rest: String = _turn["unread"].get_string_from_utf8()
		var refusal = parse_json(rest) if rest.begins_with("{") else null
		_fail(refusal["error"]["message"] if refusal else "The Offbook server does not answer.")


func _watch_start() -> void:
	var file := File.new()
	var state = {"error": "The Offbook server did not start."}
	if file.open(_ready_file, File.READ) == OK:
		state = parse_json(file.get_as_text())
		file.close()
		Directory.new().remove(_ready_file)
	elif OS.get_ticks_msec() < _start_deadline:
		return
	_ready_file = ""
	if state.has("error"):
		stop_server()
		emit_signal("failed", state["error"])
	else:
		port = int(state["port"])
		emit_signal("started")


func _read_body() -> void:
	var turn := _turn
	var unread: PoolByteArray = turn["unread"]
	while _http.get_status() == HTTPClient.STATUS_BODY:
		var chunk := _http.read_response_body_chunk()
		if chunk.size() == 0:
			break
		unread.append_array(chunk)
	# Only whole lines are decoded, as a chunk may end inside a letter.
	var end := Array(unread).find_last(10) + 1
	turn["unread"] = unread.subarray(end, -1) if end < unread.size() else PoolByteArray()
	unread.resize(end)
	for line in unread.get_string_from_utf8().split("\n", false):
		if turn == _turn:  # A signal's handler may have begun another turn.
			_take(line.trim_prefix("data: "))


func _take(data: String) -> void:
	var turn := _turn
	if data == "[DONE]":
		var history: Array = histories.get(turn["character"], [])
		history += [turn["said"], {"role": "assistant", "content": turn["reply"]}]
		histories[turn["character"]] = history.slice(KEPT_MESSAGES / 2, history.size() - 1) if history.size() > KEPT_MESSAGES else history
		cancel()
		emit_signal("replied", turn["reply"], turn["gate"])
		return
	var event: Dictionary = parse_json(data)
	if event.has("error"):
		_fail(event["error"]["message"])
	elif turn["gate"].empty():
		turn["gate"] = event["gate"]
		emit_signal("gate_decided", event["gate"])
	elif event["choices"][0]["delta"]["content"] != "":
		turn["reply"] += event["choices"][0]["delta"]["content"]
		emit_signal("text_received", event["choices"][0]["delta"]["content"])


func _fail(message: String) -> void:
	cancel()
	emit_signal("failed", message)
