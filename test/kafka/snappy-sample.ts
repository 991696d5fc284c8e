/** Written by snappy-java's SnappyOutputStream, in blocks of 1,024 bytes. */
export const FRAMED_SNAPPY = {
  text: `${"a".repeat(1024)}tail`,
  bytes: Buffer.from(
    "glNOQVBQWQAAAAABAAAAAQAAADSACABh/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA+gEAAAAABgQMdGFpbA==",
    "base64",
  ),
};
