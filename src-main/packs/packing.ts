import { characterFromCard } from '../characters/character';
import { openCard } from '../characters/library';
import { promptVersion } from '../characters/prompt';
import type { ParsedInput } from '../contract/calls';
import { OffbookError } from '../contract/errors';
import type { ModelRecord } from '../contract/models';
import { packSchema, type Pack, type PackedCharacter } from '../contract/packs';
import { startStage, type Job } from '../contract/progress';
import { isWorded, type Query } from '../contract/queries';
import { contradicts } from '../contract/tunings';
import { rolesOf, type TakenRole } from '../roles/mixing';
import type { Services } from '../services';
import { digest } from '../store/digest';
import { floatBytes } from '../store/files';
import { concatenate } from '../tuning/maths/vectors';
import type { Reader } from '../tuning/readings';
import { findSubject, loadTuning, openReader, queriesForTuning, viewOf, type Subject } from '../tuning/subject';
import { packVectors, type Tuning } from '../tuning/tuning';
import { decideAll } from '../tuning/verdict';
import { publicCard } from './public-card';
import { makeReferences, profilePrompt } from './references';

type Request = ParsedInput<'packs.export'>;
type Member = Subject & { tuning: Tuning; pins: Query[]; roles: TakenRole[] };

const smallestContext = 4096;
/** Tokens beside the longest profile, for lore, history and a reply. */
const roomToTalk = 2048;

async function gatherCast(services: Services, { characters, model, method }: Request): Promise<Member[]> {
  const cast = new Map<string, Member>();
  const stale: string[] = [];
  for (const reference of characters) {
    const subject = await findSubject(services, { character: reference, model });
    const { character } = subject;
    const tuning = await loadTuning(subject, method);
    if (viewOf(tuning.record, character, await queriesForTuning(services, character)).stale) stale.push(character.name);
    const roles = await rolesOf(services.workspace, character.id, subject.model);
    const staleRole = roles.find((role) => role.stale);
    if (staleRole)
      throw new OffbookError(
        'input',
        `The prompts of the role ${staleRole.name} have changed. Build it again, then export.`,
      );
    cast.set(character.id, {
      ...subject,
      tuning,
      roles,
      pins: await services.workspace.queries(character.id).readPins(),
    });
  }
  if (stale.length === 0) return [...cast.values()];
  throw new OffbookError(
    'input',
    `The tuning of ${stale.join(', ')} is stale: the card, the queries or the pins have changed. Tune again, then export.`,
  );
}

/** A pin covers one wording. If the gate alone gets that wrong, it gets the player's other wordings wrong too. */
async function assertPinsHold(
  reader: Reader,
  { character, tuning, pins: all }: Member,
  { signal }: Job,
): Promise<void> {
  const pins = all.filter(isWorded);
  const verdicts = await decideAll(reader, character, tuning, [], pins, { signal, report: () => undefined });
  const failing = pins.filter(({ kind }, index) => contradicts(verdicts[index]!, kind));
  if (failing.length === 0) return;
  const questions = failing.map(({ question }) => JSON.stringify(question)).join(', ');
  throw new OffbookError(
    'input',
    `Without its pin, ${character.name}'s gate gets ${questions} wrong. Add similar queries and tune again, or allow failing pins.`,
  );
}

/** The parts of a split model find each other by the end of their names. */
function fileNameFor({ name, path }: ModelRecord): string {
  const part = /-\d{5}-of-\d{5}(?=\.gguf$)/.exec(path)?.[0] ?? '';
  return `${name.replace(/-\d{5}-of-\d{5}$/, '').replace(/[^\w.-]+/g, '-')}${part}.gguf`;
}

export async function makePack(
  services: Services,
  request: Request,
  job: Job,
): Promise<{ pack: Omit<Pack, 'vectors'>; floats: Float32Array; reader: Reader }> {
  const cast = await gatherCast(services, request);
  const reader = await openReader(services, cast[0]!.model, job.signal);
  const { engine, record: model } = reader;
  const options = { signal: job.signal };
  const advance = startStage(job, 'Checking each character', cast.length);
  const characters: PackedCharacter[] = [];
  const vectors: Float32Array[] = [];
  const place = (floats: Float32Array): PackedCharacter['floats'] => {
    const start = vectors.reduce((sum, { length }) => sum + length, 0);
    vectors.push(floats);
    return { start, end: start + floats.length };
  };
  for (const member of cast) {
    const { character, tuning, pins } = member;
    if (!request.allowFailingPins) await assertPinsHold(reader, member, job);
    const card = publicCard((await openCard(services.workspace, character.id)).card);
    const speaker = {
      engine,
      character: { ...characterFromCard(character.id, card), profile: character.profile },
      tuning,
    };
    const profile = await profilePrompt(speaker, options);

    characters.push({
      id: character.id,
      name: character.name,
      profile: character.profile,
      decoded: { tokens: profile.shared, bytes: await engine.request('weigh', profile, options) },
      card,
      // Queries may have been saved from a chat, so only their scores go.
      tuning: {
        ...tuning.record,
        transfer: null,
        scores: tuning.record.scores.map((score) => ({ ...score, question: '' })),
      },
      floats: place(packVectors(tuning)),
      roles: member.roles.map(({ name, strength, steering }) => ({
        name,
        strength,
        layers: steering.layers,
        floats: place(steering.vectors),
      })),
      pins,
      references: await makeReferences(speaker, options),
    });
    advance(characters.length);
  }

  const { chatTemplate, contextLimit } = await engine.request('info', undefined, options);
  const longestProfile = Math.max(...characters.map(({ decoded }) => decoded.tokens));
  const floats = concatenate(vectors);
  // Parsing drops every field that a pack has no place for, such as the model's path.
  const content = packSchema.omit({ id: true, vectors: true }).parse({
    model: { ...model, file: fileNameFor(model) },
    prompt: { version: promptVersion, chatTemplate },
    context: Math.min(contextLimit, Math.max(smallestContext, Math.ceil((longestProfile + roomToTalk) / 1024) * 1024)),
    characters,
  });
  return { pack: { id: digest([content, digest(floatBytes(floats))], 12), ...content }, floats, reader };
}
