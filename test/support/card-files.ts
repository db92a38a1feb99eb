import { crc32, deflateSync } from 'node:zlib';
import { zipSync } from 'fflate';

export const json = (value) => Buffer.from(JSON.stringify(value));
export const v2 = (data, rest = {}) => ({ spec: 'chara_card_v2', spec_version: '2.0', data, ...rest });
export const v3 = (data) => ({ spec: 'chara_card_v3', spec_version: '3.0', data });

export const zip = (files) =>
  zipSync(
    Object.fromEntries(
      Object.entries(files).map(([path, content]) => [path, content instanceof Uint8Array ? content : json(content)]),
    ),
  );

export function chunk(type, ...parts) {
  const body = Buffer.concat([type, ...parts].map((part) => Buffer.from(part)));
  const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  return Buffer.concat([number(body.length - 4), body, number(crc32(body))]);
}

/** One black pixel, with other chunks before and after it. */
export const png = (before = [], after = []) =>
  Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', [0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0]),
    ...before,
    chunk('IDAT', deflateSync(Buffer.alloc(2))),
    ...after,
    chunk('IEND'),
  ]);

export const cardChunk = (keyword, card) => chunk('tEXt', `${keyword}\0`, json(card).toString('base64'));

export const byaf = () =>
  zip({
    'manifest.json': {
      characters: ['characters/a/character.json'],
      scenarios: ['scenarios/1.json', 'scenarios/2.json'],
      author: { name: 'Me' },
    },
    'characters/a/character.json': {
      name: 'Ann',
      displayName: 'Ann Rook',
      persona: '{character} ferries {user}.',
      loreItems: [{ key: 'ferry, boat', value: 'It leaks.' }],
      images: [{ path: 'images/a.png', label: '' }],
    },
    'characters/a/images/a.png': png(),
    'scenarios/1.json': {
      narrative: 'Dawn.',
      firstMessages: [{ text: 'Get in.' }],
      exampleMessages: [{ text: '#{user}: Far?\n#{character}: No.' }, { text: 'Sit.' }],
      messages: [{ type: 'human', text: 'private' }],
    },
    'scenarios/2.json': { narrative: 'Dusk.', firstMessages: [{ text: 'Last boat.' }] },
  });
