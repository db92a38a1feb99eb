import { buffer } from 'node:stream/consumers';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import { OffbookError } from '../contract/errors';
import type { UploadedFile } from '../contract/files';
import type { ModelRecord } from '../contract/models';
import type { vectorFormats } from '../contract/pack-calls';
import type { Steering } from '../engine/protocol';
import { rowsForAllLayers } from '../engine/steering';
import { ggufPieces, typed, type Tensor } from '../models/convert/gguf-writer';
import { floatBytes } from '../store/files';
import { bytesOf, fileOf } from '../store/input-files';
import { concatenate, divide } from '../tuning/maths/vectors';

/** `title` says whose direction it is. The file's name and its description both say that nothing gates it. */
export async function writeControlVector(
  steering: Steering,
  model: ModelRecord,
  { title, format }: { title: string; format: (typeof vectorFormats)[number] },
): Promise<UploadedFile> {
  const name = `${title.replace(/[^\p{L}\p{N}]+/gu, '-')}-always-on.${format}`;
  if (format === 'f32') return fileOf(name, floatBytes(rowsForAllLayers(steering, model)));
  const tensors = divide(steering.vectors, steering.layers.length).map((vector, index): Tensor => ({
    name: `direction.${steering.layers[index]}`,
    shape: [model.width],
    type: 'F32',
    data: () => [floatBytes(vector)],
  }));
  const metadata = {
    'general.architecture': typed.text('controlvector'),
    'general.name': typed.text(`${title} (always on)`),
    'general.description': typed.text(
      `Always on: it has no gate, and steers every token. Made for ${model.name}; load it at scale 1.`,
    ),
    'controlvector.model_hint': typed.text(model.architecture),
    'controlvector.layer_count': typed.count(tensors.length),
    'offbook.model_hash': typed.text(model.hash),
  };
  return fileOf(name, await buffer(ggufPieces(metadata, tensors)));
}

/** llama.cpp checks only the width, so it loads most vectors that were made for another model. */
export async function readControlVector(file: UploadedFile, model: ModelRecord): Promise<Steering> {
  const bytes = bytesOf(file);
  const refuse = (problem: string): OffbookError => new OffbookError('input', `${file.name} ${problem}`);
  const otherModel = (cause: string): OffbookError =>
    refuse(`is for another model (${cause}). Use one made on ${model.name}.`);
  const damaged = refuse('is damaged, or is no control vector. Give a GGUF from repeng or llama-cvector-generator.');
  // The library reads by HTTP ranges, and would go on through the zeros that it puts after a file's end.
  const readRange: typeof fetch = (_url, request) => {
    const [start = 0, last = 0] = new Headers(request?.headers).get('range')!.match(/\d+/g)!.map(Number);
    return start < bytes.length
      ? Promise.resolve(new Response(new Uint8Array(bytes.subarray(start, last + 1))))
      : Promise.reject(damaged);
  };
  const header = await gguf('https://file.invalid', { fetch: readRange }).catch(() => Promise.reject(damaged));
  const metadata = header.metadata as Record<string, unknown>;
  if (metadata['general.architecture'] !== 'controlvector' || header.tensorInfos.length === 0) throw damaged;
  if (metadata['glp.mode'] === 'project')
    throw refuse('is meant to be projected out, not added. Give one that is added.');
  if ((metadata['offbook.model_hash'] ?? model.hash) !== model.hash) throw otherModel('its hash differs');

  const rows = header.tensorInfos.map(({ name, shape, dtype, offset }) => {
    const layer = Number(/^direction\.(\d+)$/.exec(name)?.[1]);
    if (layer === 0)
      throw refuse('has a direction for layer 0, which llama.cpp cannot steer. Make it again without that layer.');
    if (!layer || shape.length !== 1 || dtype !== GGMLQuantizationType.F32) throw damaged;
    if (Number(shape[0]) !== model.width) throw otherModel(`its width is ${shape[0]}, not ${model.width}`);
    if (layer >= model.layers) throw otherModel(`it has layer ${layer}, and this one ends at ${model.layers - 1}`);
    const start = Number(header.tensorDataOffset + offset);
    const data = new Uint8Array(bytes.subarray(start, start + model.width * 4));
    if (data.length < model.width * 4) throw damaged;
    return { layer, vector: new Float32Array(data.buffer) };
  });
  rows.sort((a, b) => a.layer - b.layer);
  const steering = { layers: rows.map(({ layer }) => layer), vectors: concatenate(rows.map(({ vector }) => vector)) };
  if (new Set(steering.layers).size < rows.length || !steering.vectors.every(Number.isFinite)) throw damaged;
  return steering;
}
