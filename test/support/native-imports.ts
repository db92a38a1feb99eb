import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

function machOImports(bytes) {
  const names = [];
  for (let count = bytes.readUInt32LE(16), at = 32; count > 0; count--, at += bytes.readUInt32LE(at + 4)) {
    // LC_LOAD_DYLIB. A weak import may be absent.
    if (bytes.readUInt32LE(at) !== 0xc) continue;
    const start = at + bytes.readUInt32LE(at + 8);
    names.push(bytes.toString('utf8', start, bytes.indexOf(0, start)));
  }
  return names;
}

/** The format of a program or library, and the libraries that it imports. Nothing for any other file. */
export function nativeImports(path) {
  const bytes = readFileSync(path);
  const magic = bytes.toString('hex', 0, 4);
  if (magic === 'cffaedfe')
    return { format: bytes[4] === 12 ? 'Mach-O arm64' : 'Mach-O x64', imports: machOImports(bytes) };
  if (magic !== '7f454c46' && !magic.startsWith('4d5a')) return undefined;
  const headers = execFileSync('objdump', ['-p', path], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  return {
    format: /file format (\S+)/.exec(headers)[1],
    imports: [...headers.matchAll(/^\s+(?:NEEDED|DLL Name:)\s+(\S+)/gm)].map(([, name]) => name),
  };
}
