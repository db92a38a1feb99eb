import type { ReactElement } from 'react';
import type { Excerpt } from '../../src-main/contract/character-calls';

export function ExcerptView({
  excerpt: { title, before, text, after },
  marked = true,
}: {
  excerpt: Excerpt;
  marked?: boolean;
}): ReactElement {
  return (
    <figure className="excerpt">
      <figcaption className="eyebrow">{title}</figcaption>
      {marked ? (
        <>
          {before}
          <mark>{text}</mark>
          {after}
        </>
      ) : (
        text
      )}
    </figure>
  );
}
