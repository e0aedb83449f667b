/** The bundler turns a photograph into a data URL. */
declare module "*.jpg" {
  const address: string;
  export default address;
}
