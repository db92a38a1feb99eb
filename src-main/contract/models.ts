import { z } from 'zod';

export const modelSchema = z.object({
  /** The start of `hash`. */
  id: z.string(),
  name: z.string(),
  path: z.string(),
  /** SHA-256 of the file's bytes. */
  hash: z.string(),
  bytes: z.number(),
  modifiedAt: z.number(),
  /** What it was added from, with the quantisation asked for, so that adding it again does nothing. */
  sources: z.array(z.string()),
  architecture: z.string(),
  layers: z.number(),
  width: z.number(),
});
export type ModelRecord = z.infer<typeof modelSchema>;

export const suggestedModels = [
  { source: 'HuggingFaceTB/SmolLM2-1.7B-Instruct', name: 'SmolLM2 1.7B', download: '3.4 GB', note: 'Best replies' },
  { source: 'HuggingFaceTB/SmolLM2-360M-Instruct', name: 'SmolLM2 360M', download: '0.7 GB', note: 'Faster, rougher' },
  {
    source: 'HuggingFaceTB/SmolLM2-135M-Instruct',
    name: 'SmolLM2 135M',
    download: '0.3 GB',
    note: 'A quick look only',
  },
] as const;

export const modelIdFor = (hash: string): string => hash.slice(0, 12);
