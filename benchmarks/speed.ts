// Offbook against llama.cpp, on the same prompts, model and cores, within one run.
// Usage: npm run bench -- [MODEL] [tuning|chat|authoring|scoring|serving|cast|soak].
// llama.cpp's tools are looked for in LLAMA_CPP_BIN, then on the PATH.
import { mkdtemp, rm } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { withModel } from './bench-setup';
import { timeAuthoring } from './speed-authoring';
import { compareCast, soak } from './speed-cast';
import { compareChat } from './speed-chat';
import { timeScoring } from './speed-scoring';
import { compareServing } from './speed-serving';
import { compareTuning } from './speed-tuning';
import { prepareBench } from './speed-workbench';

const [source = 'HuggingFaceTB/SmolLM2-135M-Instruct', only] = process.argv.slice(2);
const folder = await mkdtemp(join(tmpdir(), 'offbook-bench-'));
try {
  await withModel(source, async (reader) => {
    const bench = await prepareBench(reader, folder);
    console.log(`# ${bench.character.name} on ${reader.record.name}; ${cpus().length} cores of ${cpus()[0]?.model}`);
    const sections = {
      tuning: compareTuning,
      chat: compareChat,
      scoring: timeScoring,
      authoring: timeAuthoring,
      serving: compareServing,
      cast: compareCast,
      soak,
    };
    for (const [name, section] of Object.entries(sections)) if (!only || only === name) await section(bench);
  });
} finally {
  await rm(folder, { recursive: true, force: true });
}
