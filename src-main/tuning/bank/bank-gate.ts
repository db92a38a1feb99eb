import { promptVersion } from '../../characters/prompt';
import { groupBy } from '../../contract/group-by';
import { startStage, type Job } from '../../contract/progress';
import { kinds } from '../../contract/queries';
import { bankGatesIn, shippedGates, type BankGateRecord } from '../../store/bank-gates';
import { digest } from '../../store/digest';
import type { FittedShelf } from '../../store/fitted-shelf';
import type { WithVectors } from '../../store/vector-document';
import { cautiousQuantiles, rounded } from '../calibration';
import { measureDirections, poolDirections } from '../directions';
import { probeLayers, readExamples } from '../examples';
import { planFor, scoreMessage, type Gate } from '../gate';
import { readMessages, type Reader } from '../readings';
import { packVectors, unpackVectors } from '../tuning';
import { genreOf, readBank, type LabelledCharacter } from './bank';
import { fitBankProbe } from './bank-probe';

export type BankGate = WithVectors<BankGateRecord>;

/** A first gate stops taking in characters after this long, so that an author can start within ten minutes. */
const firstGateSeconds = 300;
const fewestCharacters = 3;
const shownPerKind = 40;
const checkCount = 10;
/** Requantising moves a score by a few hundredths; another model's probe misses by about the scores' whole spread. */
const largestCheckError = 0.15;

export function bankInputs(bank: LabelledCharacter[]): string {
  const read = bank.map(({ character: { profile, lore }, queries }) => [
    profile,
    lore.map(({ keys, content }) => [keys, content]),
    queries,
  ]);
  return digest([promptVersion, read]);
}

async function checkScores(
  reader: Reader,
  bank: LabelledCharacter[],
  gate: Gate,
  signal: AbortSignal,
): Promise<number[]> {
  const { character, queries } = bank.filter((one) => one.character.lore.length === 0)[0] ?? bank[0]!;
  const spread = Array.from({ length: checkCount }, (_, n) => queries[Math.floor((n * queries.length) / checkCount)]!);
  const states = await readMessages(
    reader,
    character,
    spread.map(({ question }) => ({ question })),
    planFor(gate),
    { signal },
  );
  return states.map((one) => rounded(scoreMessage(gate, one).score));
}

/** Reads bank characters until the time is up, fits on those read, and saves. What was read before is cached. */
export async function fitBankGate(
  reader: Reader,
  shelf: FittedShelf<BankGateRecord>,
  name: string,
  seconds: number,
  job: Job,
): Promise<BankGate> {
  const bank = await readBank();
  const total = bank.reduce((sum, { queries }) => sum + queries.length, 0);
  const advance = startStage(job, 'Studying example characters, once for this model', 1);
  const started = performance.now();
  const timeUsed = (): number => (performance.now() - started) / 1000 / seconds;
  const byCharacter = [];
  let read = 0;
  for (const { character, queries } of bank) {
    if (byCharacter.length >= fewestCharacters && timeUsed() >= 1) break;
    const onRead = (count: number): void => advance(Math.max((read + count) / total, Math.min(0.99, timeUsed())));
    const examples = await readExamples(reader, character, queries, { signal: job.signal, onRead });
    byCharacter.push({ genre: genreOf({ character, queries }), examples });
    read += queries.length;
  }

  const advanceFit = startStage(job, 'Fitting the gate', 1);
  const { probe, heldOut } = await fitBankProbe(byCharacter, (share) => {
    job.signal.throwIfAborted();
    advanceFit(share);
  });
  const { name: modelName, hash, layers: layerCount, width } = reader.record;
  const layers = probeLayers(layerCount);
  const gate: Gate = { method: 'full', layers: layers.gate, ...probe };
  const floats = packVectors({
    gate,
    directions: {
      layers: layers.direction,
      byKind: poolDirections(byCharacter.map(({ examples }) => measureDirections(examples))),
    },
  });
  // Ids are digests, so their order is a fair sample.
  const shuffled = heldOut.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const record = {
    model: { name: modelName, hash, layers: layerCount, width },
    inputs: bankInputs(bank),
    bank: { used: byCharacter.length, total: bank.length },
    gate,
    directionLayers: layers.direction,
    goodScores: cautiousQuantiles(groupBy(heldOut, ({ genre }) => genre)),
    scores: kinds.flatMap((kind) =>
      shuffled
        .filter((one) => one.kind === kind)
        .slice(0, shownPerKind)
        .map(({ question, score }) => ({ kind, question, score: rounded(score) })),
    ),
    checks: await checkScores(reader, bank, gate, job.signal),
  };
  return { record: await shelf.save(name, record, floats), floats };
}

/**
 * The bank gate for this model. A stored one of the same shape serves if the loaded file reproduces its scores,
 * which another quantisation does. Otherwise one is fitted: a quick first one, or with `whole`, on all the bank.
 */
export async function obtainBankGate(reader: Reader, { whole }: { whole: boolean }, job: Job): Promise<BankGate> {
  const bank = await readBank();
  const inputs = bankInputs(bank);
  const { id, hash, layers, width } = reader.record;
  const fitted = bankGatesIn(reader.cache.folder);
  const preference = ({ record }: BankGate): number => record.bank.used + (record.model.hash === hash ? 0.5 : 0);
  const candidates = [...(await shippedGates.all()), ...(await fitted.all())]
    .filter(({ record }) => record.inputs === inputs && record.model.layers === layers && record.model.width === width)
    .filter(({ record }) => !whole || record.bank.used === record.bank.total)
    .sort((a, b) => preference(b) - preference(a));

  for (const candidate of candidates) {
    startStage(job, 'Checking the ready-made gate on this model');
    const scores = await checkScores(reader, bank, unpackVectors(candidate).gate, job.signal);
    const error =
      scores.reduce((sum, score, n) => sum + Math.abs(score - candidate.record.checks[n]!), 0) / scores.length;
    if (error <= largestCheckError) return candidate;
  }
  return fitBankGate(reader, fitted, id, whole ? Infinity : firstGateSeconds, job);
}
