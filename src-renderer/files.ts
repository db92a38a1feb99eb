import { OffbookError } from '../src-main/contract/errors';
import type { UploadedFile } from '../src-main/contract/files';
import { largestInputBytes, tooLarge } from '../src-main/contract/limits';

export function readFile(file: File): Promise<UploadedFile> {
  return new Promise((resolve, reject) => {
    if (file.size > largestInputBytes) throw tooLarge(file.name);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: (reader.result as string).split(',')[1] ?? '' });
    reader.onerror = () => reject(new OffbookError('input', `${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

export function download({ name, base64 }: UploadedFile): void {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const link = Object.assign(document.createElement('a'), {
    download: name,
    href: URL.createObjectURL(new Blob([bytes])),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
