import { getLlama, LlamaLogLevel, type Token } from 'node-llama-cpp';
import { defaultSampling } from '../src-main/characters/speech';

export interface BareModel {
  /** Streams tokens after a prompt, decoding only what differs from the last one. */
  complete: (prompt: number[], count: number, seed: number) => AsyncGenerator<unknown>;
  close: () => Promise<void>;
}

/** The very libraries that Offbook runs on, in this process, with nothing of Offbook around them. */
export async function openBareModel(modelPath: string): Promise<BareModel> {
  const llama = await getLlama({ build: 'never', logLevel: LlamaLogLevel.error });
  const model = await llama.loadModel({ modelPath });
  const context = await model.createContext({ contextSize: 2048, flashAttention: true, threads: llama.cpuMathCores });
  const sequence = context.getSequence();
  const { temperature, topK, topP, minP } = defaultSampling;
  return {
    async *complete(prompt, count, seed) {
      await sequence.adaptStateToTokens(prompt.slice(0, -1) as Token[], false);
      let written = 0;
      for await (const token of sequence.evaluate(prompt.slice(sequence.nextTokenIndex) as Token[], {
        temperature,
        topK,
        topP,
        minP,
        seed,
      })) {
        yield token;
        if (++written === count) return;
      }
    },
    close: () => llama.dispose(),
  };
}
