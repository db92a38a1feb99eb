import { OffbookError } from '../../contract/errors';
import type { Context, TensorObserver } from './context';
import { readRows } from './state-reader';

/** The residual stream as it enters the model, after each block's attention, and after each block. */
const residual = /^(?:embd|inp_scaled|(?:ffn_inp|sa_out|l_out)-\d+)$/;

/** Takes out of each row its component along a direction of length 1. */
function projectOut(rows: Float32Array, direction: Float32Array): void {
  const width = direction.length;
  for (let start = 0; start < rows.length; start += width) {
    let along = 0;
    for (let i = 0; i < width; i++) along += rows[start + i]! * direction[i]!;
    for (let i = 0; i < width; i++) rows[start + i]! -= along * direction[i]!;
  }
}

/** Ablates a direction at every layer and position of a pass. `inner` then sees the ablated states. */
export function ablating({ api, model }: Context, direction: Float32Array, inner?: TensorObserver): TensorObserver {
  const { width } = model.info;
  const length = Math.hypot(...direction);
  if (direction.length !== width || !(length > 0)) {
    throw new OffbookError('input', `Ablation needs a direction of width ${width} that is not zero.`);
  }
  const unit = direction.map((value) => value / length);
  return (tensor, ask) => {
    const isResidual = residual.test(api.tensorName(tensor));
    if (ask) return isResidual || (inner?.(tensor, true) ?? false);
    const rows = isResidual && readRows(api, tensor, width);
    if (rows) {
      projectOut(rows, unit);
      api.writeTensor(tensor, rows, 0, rows.byteLength);
    }
    return inner?.(tensor, false) ?? true;
  };
}
