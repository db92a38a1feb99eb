import { join } from 'node:path';
import { z } from 'zod';
import type { UploadedFile } from '../contract/files';
import { fold } from '../contract/lookup';
import { startStage, type Job } from '../contract/progress';
import { download } from '../models/download';
import { withLock } from '../store/files';
import { readJsonInput, upload } from '../store/input-files';
import { packageRoot } from '../store/locations';

const paperRoleSchema = z.object({ name: z.string(), category: z.string(), personas: z.array(z.string()) });
type PaperRole = z.infer<typeof paperRoleSchema>;

async function readResource<Data>(name: string, schema: z.ZodType<Data>): Promise<Data> {
  return schema.parse(await readJsonInput(join(packageRoot, 'resources', 'roles', `${name}.json`)));
}

export async function genericPrompts(): Promise<string[]> {
  return (await readResource('generic', z.object({ prompts: z.array(z.string()) }))).prompts;
}

export async function paperRoles(): Promise<PaperRole[]> {
  return (await readResource('personas', z.object({ roles: z.array(paperRoleSchema) }))).roles;
}

export async function paperRoleNamed(name: string): Promise<PaperRole | undefined> {
  return (await paperRoles()).find((role) => role.name === fold(name));
}

/** The paper's 2,457 questions, fetched into `folder` the first time. */
export async function obtainMmlu(folder: string, job: Job): Promise<UploadedFile[]> {
  const fileSchema = z.object({ name: z.string(), sha256: z.string(), bytes: z.number() });
  const source = await readResource('mmlu', z.object({ folder: z.string(), files: z.array(fileSchema) }));
  const advance = startStage(job, 'Fetching the MMLU questions', source.files.length);
  const files: UploadedFile[] = [];
  await withLock(folder, async () => {
    for (const file of source.files) {
      const path = join(folder, file.name);
      await download({ ...file, url: `${source.folder}/${file.name}` }, path, job.signal, () => undefined);
      advance(files.push(await upload(path)));
    }
  });
  return files;
}
