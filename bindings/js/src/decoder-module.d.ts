/** The decoder's module, gzipped and in base64. `build.sh` writes it. */
declare const packed: string;
export default packed;
