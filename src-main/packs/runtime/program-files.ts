import { join, parse, relative, resolve, sep } from 'node:path';
import { nodeFileTrace } from '@vercel/nft';
import { packageRoot } from '../../store/locations';

export const serverEntry = 'app/out/main/server.js';

/** node-llama-cpp reads these by their paths, which no trace of imports finds. */
const unimported = ['llama/binariesGithubRelease.json', 'llama/llama.cpp.info.json'];

/** Packages that npm put above Offbook's folder go above it here too, so that every import finds the same version. */
function placeOf(path: string): string {
  const inside = relative(packageRoot, path);
  const place = path.startsWith(packageRoot)
    ? join('app', inside)
    : path.slice(path.indexOf(`${sep}node_modules${sep}`) + 1);
  return place.replaceAll(sep, '/');
}

/** The scripts that the server runs, by their place in its folder. */
export async function programFiles(): Promise<Map<string, string>> {
  const base = parse(packageRoot).root;
  const { fileList } = await nodeFileTrace(
    ['server.js', 'engine.js'].map((name) => join(packageRoot, 'out', 'main', name)),
    {
      base,
      // Guessing at files that the code may open could sweep up the author's own.
      analysis: { emitGlobs: false, computeFileReferences: false },
      // Native code for this machine, and packages that others only probe for.
      ignore: (path) => /node_modules[\\/](@node-llama-cpp|@koromix|@reflink|electron)[\\/]/.test(path),
    },
  );
  const paths = [...fileList].map((path) => resolve(base, path)).filter((path) => /\.([cm]?js|json)$/.test(path));
  const llama = paths.find((path) => path.endsWith(join(sep, 'node-llama-cpp', 'package.json')))!;
  return new Map([...paths, ...unimported.map((name) => join(llama, '..', name))].map((path) => [placeOf(path), path]));
}
