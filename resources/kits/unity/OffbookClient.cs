using System;
using System.Collections.Generic;
using System.IO;
using System.Net.Http;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Offbook
{
    [DataContract, Serializable]
    public class Gate
    {
        [DataMember] public float score, threshold;
        [DataMember] public bool fired, pinned;
        /// <summary>The likeliest conflict, fired or not: setting, profile, fact or absent.</summary>
        [DataMember] public string kind;
    }

    [DataContract, Serializable]
    public class Message
    {
        [DataMember] public string role, content;
    }

    public class Reply
    {
        public string Text = "";
        public Gate Gate;
    }

    public class OffbookException : Exception
    {
        public OffbookException(string message) : base(message) { }
    }

    /// <summary>One player's conversation with one character. It needs nothing of Unity.</summary>
    public class OffbookClient
    {
        /// <summary>Quest state, the player's name and the like.</summary>
        public string GameText = "";
        /// <summary>The messages so far. Save them with the game.</summary>
        public readonly List<Message> History = new List<Message>();

        // Past this, the older half goes at once, so that the server's cache serves most turns.
        const int KeptMessages = 1024;
        static readonly HttpClient Http =
            new HttpClient(new HttpClientHandler { UseProxy = false }) { Timeout = Timeout.InfiniteTimeSpan };
        readonly string url, character, key;

        public OffbookClient(string url, string character, string key = null)
        {
            this.url = url;
            this.character = character;
            this.key = key;
        }

        /// <summary>Callbacks run where it was awaited. With a JSON schema, the reply is JSON text.</summary>
        public async Task<Reply> SayAsync(string message, Action<string> onText = null, Action<Gate> onGate = null,
            string schema = null, CancellationToken cancel = default(CancellationToken))
        {
            var reply = new Reply();
            using (var response = await PostAsync("/v1/chat/completions", message, schema, cancel))
            using (var lines = new StreamReader(await response.Content.ReadAsStreamAsync()))
            using (cancel.Register(response.Dispose))
            {
                for (string line; (line = await ReadLineAsync(lines, cancel)) != "data: [DONE]";)
                {
                    if (line == "") continue;
                    var answer = Parse(line.Substring("data: ".Length));
                    if (reply.Gate == null)
                    {
                        reply.Gate = answer.gate;
                        onGate?.Invoke(answer.gate);
                    }
                    var piece = answer.choices[0].delta.content;
                    reply.Text += piece;
                    if (piece != "") onText?.Invoke(piece);
                }
            }
            History.Add(new Message { role = "user", content = message });
            History.Add(new Message { role = "assistant", content = reply.Text });
            if (History.Count > KeptMessages) History.RemoveRange(0, KeptMessages / 2);
            return reply;
        }

        /// <summary>The gate's decision alone, for a game that plays its own lines. The history stays as it is.</summary>
        public async Task<Gate> CheckAsync(string message, CancellationToken cancel = default(CancellationToken))
        {
            using (var response = await PostAsync("/v1/gate", message, null, cancel))
                return Parse(await response.Content.ReadAsStringAsync()).gate;
        }

        async Task<HttpResponseMessage> PostAsync(string route, string message, string schema, CancellationToken cancel)
        {
            var messages = new List<Message>(History) { new Message { role = "user", content = message } };
            messages.Insert(0, new Message { role = "system", content = GameText });
            var body = "{\"stream\":true,\"model\":" + Json.Write(character) + ",\"messages\":" + Json.Write(messages) +
                ",\"json_schema\":" + (string.IsNullOrEmpty(schema) ? "null" : schema) + "}";
            var request = new HttpRequestMessage(HttpMethod.Post, url + route);
            request.Content = new StringContent(body, Encoding.UTF8, "application/json");
            if (key != null) request.Headers.Add("Authorization", "Bearer " + key);
            var response = await Http.SendAsync(request, HttpCompletionOption.ResponseHeadersRead, cancel);
            if (response.IsSuccessStatusCode) return response;
            using (response)
                throw new OffbookException(Json.Read<Answer>(await response.Content.ReadAsStringAsync()).error.message);
        }

        static async Task<string> ReadLineAsync(StreamReader lines, CancellationToken cancel)
        {
            try
            {
                var line = await lines.ReadLineAsync();
                if (line == null) throw new OffbookException("The Offbook server stopped in the middle of a reply.");
                return line;
            }
            finally
            {
                // Cancelling closes the stream, which would otherwise show as some other fault.
                cancel.ThrowIfCancellationRequested();
            }
        }

        static Answer Parse(string json)
        {
            var answer = Json.Read<Answer>(json);
            if (answer.error != null) throw new OffbookException(answer.error.message);
            return answer;
        }

#pragma warning disable 649 // The serializer fills these.
        [DataContract] class Choice { [DataMember] public Message delta; }
        [DataContract] class Error { [DataMember] public string message; }
        [DataContract]
        class Answer
        {
            [DataMember] public Choice[] choices;
            [DataMember] public Gate gate;
            [DataMember] public Error error;
        }
    }

    static class Json
    {
        public static T Read<T>(string json)
        {
            return (T)new DataContractJsonSerializer(typeof(T)).ReadObject(new MemoryStream(Encoding.UTF8.GetBytes(json)));
        }

        public static string Write<T>(T value)
        {
            var bytes = new MemoryStream();
            new DataContractJsonSerializer(typeof(T)).WriteObject(bytes, value);
            return Encoding.UTF8.GetString(bytes.ToArray());
        }
    }
}
