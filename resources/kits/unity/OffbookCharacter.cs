using System;
using System.IO;
using System.Threading;
using UnityEngine;
using UnityEngine.Events;

namespace Offbook
{
    /// <summary>Put one on each character. The first starts the server in StreamingAssets/Offbook, and all share it.</summary>
    public class OffbookCharacter : MonoBehaviour
    {
        [Tooltip("A name or an id from the pack")] public string character;
        [Tooltip("Quest state, the player's name and the like"), TextArea] public string gameText = "";
        public UnityEvent<Gate> onGate = new UnityEvent<Gate>();
        public UnityEvent<string> onText = new UnityEvent<string>();
        public UnityEvent<string> onReply = new UnityEvent<string>();

        public static string ServerOptions = "";
        static OffbookServer server;
        CancellationTokenSource speaking;

        /// <summary>Null until the first line has been said.</summary>
        public OffbookClient Client { get; private set; }

        /// <summary>Cuts short any reply that is still being written.</summary>
        public async void Say(string message)
        {
            if (string.IsNullOrWhiteSpace(message)) return;
            speaking?.Cancel();
            var cancel = (speaking = new CancellationTokenSource()).Token;
            try
            {
                var url = await StartServer().Url;
                Client = Client ?? new OffbookClient(url, character);
                Client.GameText = gameText;
                onReply.Invoke((await Client.SayAsync(message, onText.Invoke, onGate.Invoke, null, cancel)).Text);
            }
            catch (OperationCanceledException) { }
        }

        public static OffbookServer StartServer()
        {
            if (server != null) return server;
            server = new OffbookServer(Path.Combine(Application.streamingAssetsPath, "Offbook"), ServerOptions);
            Application.quitting += StopServer;
            return server;
        }

        static void StopServer()
        {
            Application.quitting -= StopServer;
            server.Dispose();
            server = null;
        }

        void Start() { StartServer(); }

        void OnDestroy() { speaking?.Cancel(); }
    }
}
