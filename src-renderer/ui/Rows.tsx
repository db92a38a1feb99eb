import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef, type HTMLAttributes, type ReactElement, type ReactNode } from 'react';

interface Props<Item> extends Omit<HTMLAttributes<HTMLDivElement>, 'children'> {
  items: Item[];
  height: number;
  /** The row to keep in view. */
  current: number;
  children: (item: Item, index: number) => ReactNode;
}

/** A list that draws only the rows in view. */
export function Rows<Item extends { id: string }>({
  items,
  height,
  current,
  children,
  ...rest
}: Props<Item>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing from it is passed to a memoised part
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    overscan: 6,
  });
  useEffect(() => void (current >= 0 && rows.scrollToIndex(current)), [rows, current]);
  return (
    <div className="rows" ref={scroller} {...rest}>
      <div role="none" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <div role="none" key={items[index]!.id} style={{ height, translate: `0 ${start}px` }}>
            {children(items[index]!, index)}
          </div>
        ))}
      </div>
    </div>
  );
}
