import fs from 'node:fs';
import path from 'node:path';

export function isWithin(folder: string, file: string): boolean {
  return path.relative(folder, file).split(path.sep)[0] !== '..';
}

export function isFolder(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isDirectory();
}

/** The absolute path, and then each folder above it, as it names them. */
export function pathsUpFrom(entry: string): string[] {
  const full = path.resolve(entry);
  return full === path.dirname(full) ? [full] : [full, ...pathsUpFrom(path.dirname(full))];
}

/** The files in and below a folder, sorted. A file stands for itself. */
export function filesBelow(entry: string): string[] {
  if (!isFolder(entry)) return [entry];
  return fs
    .readdirSync(entry)
    .sort()
    .flatMap((name) => filesBelow(path.join(entry, name)));
}

/** Where a file's absolute path leads below `folder`, so that the path ends as it did. The folders on the way are made. */
export function placeBelow(folder: string, file: string): string {
  const place = path.join(folder, path.resolve(file));
  fs.mkdirSync(path.dirname(place), { recursive: true });
  return place;
}

export function copyBelow(folder: string, file: string): string {
  const copy = placeBelow(folder, file);
  fs.writeFileSync(copy, fs.readFileSync(file));
  return copy;
}

/** A path as an argument that cannot be taken for an option. */
export function asOperand(file: string): string {
  return file.startsWith('-') ? `./${file}` : file;
}
