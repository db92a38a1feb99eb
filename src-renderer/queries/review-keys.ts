import { useLayoutEffect } from 'react';
import { flushSync } from 'react-dom';
import { kinds, type Query } from '../../src-main/contract/queries';
import { editQueries, undo, useQueries } from './store';

const pageStep = 15;

function actionsOn(shown: Query[], current: number): Record<string, () => void> {
  const query = shown[current];
  if (!query) return { u: undo };
  const { id } = query;
  const moveTo = (index: number): void =>
    useQueries.setState({ cursor: shown[Math.max(0, Math.min(shown.length - 1, index))]!.id, panel: 'query' });
  const judge = (review: Query['review']): void => {
    if (query.review !== review) editQueries([{ id, review }]);
    moveTo(current + 1);
  };
  return {
    arrowdown: () => moveTo(current + 1),
    arrowup: () => moveTo(current - 1),
    pagedown: () => moveTo(current + pageStep),
    pageup: () => moveTo(current - pageStep),
    home: () => moveTo(0),
    end: () => moveTo(Infinity),
    a: () => judge('accepted'),
    r: () => judge('rejected'),
    u: undo,
    e() {
      flushSync(() => moveTo(current));
      document.querySelector<HTMLElement>('.panel textarea')?.focus();
    },
    ...Object.fromEntries(kinds.map((kind, n) => [n + 1, () => (moveTo(current), editQueries([{ id, kind }]))])),
  };
}

/** The review keys work wherever the focus is, unless it is in something that takes typing. */
export function useReviewKeys(shown: Query[], current: number): void {
  // Not a passive effect, or a quick second key could still find the first one's row.
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.defaultPrevented || (event.target as Element).closest('input, textarea, select')) return;
      const key = event.key.toLowerCase();
      const chord = event.ctrlKey || event.metaKey || event.altKey;
      const action = chord ? key === 'z' && !event.shiftKey && undo : actionsOn(shown, current)[key];
      if (!action) return;
      event.preventDefault();
      action();
    };
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, [shown, current]);
}
