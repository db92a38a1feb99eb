import { describeRanking } from '../../contract/score-tables';
import { percent, shareInterval, tally, type Tally } from '../../contract/thresholds';
import type { TuningRecord } from '../../contract/tunings';
import type { GateReport } from '../../contract/turns';

function describeTally(counts: Tally): string {
  return `${counts.fired} of ${counts.total} (95% interval ${shareInterval(counts).map(percent).join(' to ')})`;
}

export function describeTuning(tuning: TuningRecord): string {
  const { id, gate, model, threshold, falseAlarms, strength, test, bank, transfer } = tuning;
  const lines = [
    `Tuning ${id}: the ${gate.method} method on ${model.name}.`,
    `Threshold ${threshold.toFixed(3)}, set to refuse about ${percent(falseAlarms)} of good messages. Strength ${strength}.`,
  ];
  if (test) {
    const { conflicts, good } = tally(
      tuning.scores.filter(({ split }) => split === 'test'),
      threshold,
    );
    lines.push(
      'On the test split:',
      `  conflicts caught        ${describeTally(conflicts)}`,
      `  good questions refused  ${describeTally(good)}`,
      `  AUROC                   ${describeRanking(test.gate)}; message length alone ${describeRanking(test.length)}`,
    );
  } else {
    lines.push('There is no test split to measure it on. Import a conflict set to get one.');
  }
  if (transfer) {
    const show = (auroc: number | null): string => auroc?.toFixed(2) ?? 'not measured';
    lines.push(
      `Borrowed from ${transfer.character} on ${transfer.model}. AUROC there: ${show(transfer.sourceAuroc)}; ` +
        `of a tuning made here: ${show(transfer.ownAuroc)}.`,
    );
  }
  if (bank && bank.used < bank.total) {
    lines.push(
      `The gate learnt from ${bank.used} of ${bank.total} bank characters. Run "offbook model prepare", then tune again, to improve it.`,
    );
  }
  return lines.join('\n');
}

export function describeVerdict({ score, threshold, fired, kind, pinned }: GateReport): string {
  const decision = fired ? `fired${kind ? ` (${kind})` : ''}` : 'shut';
  return `${decision}${pinned ? ', pinned' : ''}: ${score.toFixed(2)} against ${threshold.toFixed(2)}`;
}
