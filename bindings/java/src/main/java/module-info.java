/** Reverse channel coding, and sampling given a sum. */
module rcc {
    exports rcc;
}
