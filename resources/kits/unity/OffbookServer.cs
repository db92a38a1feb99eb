using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using System.Threading.Tasks;

namespace Offbook
{
    /// <summary>The server of an exported pack. It ends when it is disposed of, or when the game does.</summary>
    public sealed class OffbookServer : IDisposable
    {
        readonly Process process;

        /// <summary>Completes with the server's address once the model is loaded and checked.</summary>
        public Task<string> Url { get; }

        /// <param name="options">Such as "--gpu-memory 2000". A later --port overrules the free one.</param>
        public OffbookServer(string packFolder, string options = "")
        {
            var server = "server/" + PlatformName();
            var isWindows = PlatformName() == "windows";
            var node = Path.GetFullPath(Path.Combine(packFolder, server, isWindows ? "bin/node.exe" : "bin/node"));
            if (!File.Exists(node))
                throw new OffbookException("There is no " + node + ". Export the pack with a server for this platform.");
            // A copy made on Windows has lost the right to run. Working folders spare the quoting of paths.
            if (!isWindows)
                using (var chmod = Run("chmod", "+x node", Path.GetDirectoryName(node)))
                    chmod.WaitForExit();
            var parent = Process.GetCurrentProcess().Id;
            process = Run(node, server + "/app/out/main/server.js . --json --port 0 --parent " + parent + " " + options, packFolder);
            Url = ReadUrlAsync();
        }

        public void Dispose()
        {
            if (!process.HasExited) process.Kill();
        }

        async Task<string> ReadUrlAsync()
        {
            var line = await process.StandardOutput.ReadLineAsync();
            var state = line == null ? null : Json.Read<State>(line);
            if (state?.url == null) throw new OffbookException(state?.error ?? "The Offbook server stopped while it was starting.");
            return state.url;
        }

        static Process Run(string program, string arguments, string folder)
        {
            return Process.Start(new ProcessStartInfo(program, arguments)
            {
                WorkingDirectory = folder,
                UseShellExecute = false,
                CreateNoWindow = true,
                RedirectStandardOutput = true,
                StandardOutputEncoding = System.Text.Encoding.UTF8,
            });
        }

        static string PlatformName()
        {
            if (RuntimeInformation.IsOSPlatform(OSPlatform.Windows)) return "windows";
            if (!RuntimeInformation.IsOSPlatform(OSPlatform.OSX)) return "linux";
            return RuntimeInformation.ProcessArchitecture == Architecture.Arm64 ? "macos" : "macos-intel";
        }

#pragma warning disable 649 // The serializer fills these.
        [DataContract] class State { [DataMember] public string url, error; }
    }
}
