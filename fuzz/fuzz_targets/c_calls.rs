//! Any sequence of C calls that keeps the header's contract ends in statuses, none of them a bug's.
//! Handles may be NULL, cancelled or failed; enums, lengths and capacities may be wrong.
#![no_main]
#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "every pointer is NULL, or live for its length"
)]

use std::ffi::CStr;
use std::ptr::null_mut;

use rcc::*;
use rcc_fuzz::Input;

/// Makes a call, and checks that it gives an error just when it fails. Tells whether it passed.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = null_mut();
        let status = $function($($argument,)* &mut error);
        assert_eq!(status == rcc_status::RCC_OK, error.is_null());
        if !error.is_null() {
            let text = CStr::from_ptr(rcc_error_text(error));
            assert!(status != rcc_status::RCC_ERROR_INTERNAL && !text.is_empty(), "{text:?}");
        }
        rcc_error_free(error);
        status == rcc_status::RCC_OK
    }};
}

/// One handle of each kind, and the bytes that were last written.
#[derive(Default)]
struct Host {
    options: *mut rcc_options,
    encoder: *mut rcc_encoder,
    decoder: *mut rcc_decoder,
    model: *mut rcc_model,
    writer: *mut rcc_writer,
    reader: *mut rcc_reader,
    dysc: *mut rcc_dysc,
    bytes: Vec<u8>,
}

/// Frees a handle, and gives the place for the next.
unsafe fn renew<T>(handle: &mut *mut T, free: unsafe extern "C" fn(*mut T)) -> *mut *mut T {
    free(std::mem::take(handle));
    handle
}

/// A view of `values`, which may be too short, NULL, or of no known kind.
fn view(input: &mut Input, values: &[f64]) -> rcc_array {
    let array = rcc_doubles(values.as_ptr(), values.len());
    match input.below(16) {
        0..6 => array,
        6..12 => rcc_scalar(input.magnitude()),
        12 => rcc_floats(values.as_ptr().cast(), values.len()),
        13 => rcc_doubles(values.as_ptr(), values.len() / 2),
        14 => rcc_doubles(std::ptr::null(), values.len()),
        _ => rcc_array { kind: 4, ..array },
    }
}

impl Host {
    unsafe fn set_options(&mut self, input: &mut Input) -> bool {
        let (options, number) = (self.options, input.below(5) as u32);
        match input.below(6) {
            0 => call!(rcc_options_new(renew(&mut self.options, rcc_options_free))),
            // `orc` is quick at the lowest effort only.
            1 => {
                call!(rcc_options_set_method(options, number))
                    & call!(rcc_options_set_effort(options, 1))
            }
            2 => call!(rcc_options_set_effort(options, 10 * number)),
            3 => call!(rcc_options_set_any_prior(options, number as _)),
            4 => call!(rcc_options_set_partial(options, number as _)),
            _ => call!(rcc_options_set_check(options, number as _)),
        }
    }

    /// Runs a call that gives bytes, which must be written only on success.
    fn receive(
        &mut self,
        input: &mut Input,
        call: impl FnOnce(*mut u8, usize, *mut usize) -> bool,
    ) -> bool {
        let (mut buffer, mut length) = (vec![0xaa; input.pick(&[999, 0, 6])], 0);
        let passed = call(buffer.as_mut_ptr(), buffer.len(), &mut length);
        if passed {
            self.bytes = buffer[..length].to_vec();
        } else {
            assert!(buffer.iter().all(|&byte| byte == 0xaa));
        }
        passed
    }

    unsafe fn code(&mut self, input: &mut Input) -> bool {
        let (options, encoder, decoder) = (self.options, self.encoder, self.decoder);
        let (count, symbols) = (input.below(5), input.pick(&[1, 0, 3]));
        let values = input.array(count * symbols.max(1), Input::magnitude);
        let [a, b, c, d] = [(); 4].map(|()| view(input, &values));
        let (mut reals, mut integers) = (vec![f64::NAN; count], vec![u32::MAX; count]);
        let (sample, samples) = (reals.as_mut_ptr(), integers.as_mut_ptr());
        let mut mask = vec![0xaa; count];
        let bits = mask.as_mut_ptr();
        let (bytes, length) = (self.bytes.as_ptr(), self.bytes.len());
        let passed = match input.below(23) {
            20 => self.receive(input, |buffer, capacity, length| {
                call!(rcc_encoder_flush(encoder, buffer, capacity, length))
            }),
            21 => call!(rcc_decoder_feed(decoder, bytes, length)),
            22 => call!(rcc_decoder_flush(decoder)),
            0 => call!(rcc_encoder_new(
                options,
                7,
                renew(&mut self.encoder, rcc_encoder_free)
            )),
            1 => call!(rcc_encoder_gaussian(
                encoder,
                a,
                b,
                c,
                d,
                sample,
                count,
                null_mut()
            )),
            2 => {
                let method = RCC_CATEGORICAL_AUTO + input.below(8) as u32;
                let (logits, tolerance) = (input.below(3) as i32, input.real());
                call!(rcc_encoder_categorical_with(
                    encoder, a, b, symbols, method, 99, logits, tolerance, samples, count
                ))
            }
            3 => call!(rcc_encoder_index(encoder, input.integer())),
            4 => call!(rcc_encoder_uniform_index(
                encoder,
                input.integer(),
                input.integer()
            )),
            5 => self.receive(input, |buffer, capacity, length| {
                call!(rcc_encoder_message(encoder, buffer, capacity, length))
            }),
            6 => self.receive(input, |buffer, capacity, length| {
                call!(rcc_encode_gaussian(
                    options, 7, a, b, c, d, sample, count, &mut 0.0, buffer, capacity, length
                ))
            }),
            7 => {
                let place = renew(&mut self.decoder, rcc_decoder_free);
                call!(rcc_decoder_new(options, 7, bytes, length, place))
            }
            8 => call!(rcc_decoder_gaussian(decoder, c, d, sample, count)),
            9 => {
                let logits = input.below(3) as i32;
                call!(rcc_decoder_categorical_with(
                    decoder, b, symbols, logits, samples, count
                ))
            }
            10 => call!(rcc_decoder_index(decoder, &mut 0)),
            11 => call!(rcc_decoder_uniform_index(decoder, input.integer(), &mut 0)),
            12 => call!(rcc_decoder_finish(decoder, &mut 0)),
            13 => call!(rcc_decode_gaussian(
                options, 7, bytes, length, c, d, sample, count
            )),
            14 => call!(rcc_encoder_bernoulli(encoder, a, b, bits, count, &mut 0.0)),
            15 => call!(rcc_decoder_bernoulli(decoder, b, bits, count)),
            16 => {
                // A budget that is too small may leave a sample behind.
                let (budget, sample) = (input.below(60) as u64, &mut vec![0.0; count][..]);
                let sample = sample.as_mut_ptr();
                call!(rcc_encoder_gaussian_within(
                    encoder, a, b, c, d, budget, sample, count, &mut 0.0
                ))
            }
            17 => call!(rcc_encoder_checkpoint(encoder)),
            18 => call!(rcc_decoder_checkpoint(decoder)),
            _ => {
                rcc_encoder_cancel(encoder);
                rcc_decoder_cancel(decoder);
                true
            }
        };
        let is_untouched = reals.iter().all(|x| x.is_nan())
            && integers.iter().all(|&x| x == u32::MAX)
            && mask.iter().all(|&x| x == 0xaa);
        assert!(passed || is_untouched);
        passed
    }

    unsafe fn code_integers(&mut self, input: &mut Input) -> bool {
        let (model, writer, reader) = (self.model, self.writer, self.reader);
        let mut values: Vec<_> = (0..input.below(4)).map(|_| input.integer()).collect();
        let (values, count) = (values.as_mut_ptr(), values.len());
        match input.below(7) {
            0 => {
                let place = renew(&mut self.model, rcc_model_free);
                match input.below(5) {
                    0 => call!(rcc_model_new_zipf(input.real(), input.integer(), place)),
                    1 => call!(rcc_model_new_uniform(input.integer(), place)),
                    2 => call!(rcc_model_new_elias_gamma(place)),
                    3 => call!(rcc_model_new_elias_delta(place)),
                    _ => call!(rcc_model_new_adaptive(place)),
                }
            }
            1 => call!(rcc_writer_new(renew(&mut self.writer, rcc_writer_free))),
            2 => call!(rcc_writer_write(writer, model, values, count)),
            3 => self.receive(input, |buffer, capacity, length| {
                call!(rcc_writer_bytes(writer, buffer, capacity, length))
            }),
            4 => {
                let place = renew(&mut self.reader, rcc_reader_free);
                call!(rcc_reader_new(self.bytes.as_ptr(), self.bytes.len(), place))
            }
            5 => call!(rcc_reader_read(reader, model, values, count)),
            _ => call!(rcc_reader_finish(reader, &mut 0)),
        }
    }

    /// The numbers are tame here, since the target `sums` tries wild ones.
    unsafe fn draw(&mut self, input: &mut Input) -> bool {
        let (dysc, infinity) = (self.dysc, f64::INFINITY);
        let numbers = [(); 3].map(|()| input.pick(&[0.5, 1.0, 3.0, 0.0, -1.0, f64::NAN]));
        let (choice, count) = (input.below(13) as u32, input.below(4));
        let values = [numbers; 9];
        let arrays = [(); 3].map(|()| rcc_dysc_array {
            values: input.pick(&[values.as_ptr().cast(), std::ptr::null()]),
            axes: input.below(5),
            shape: [(); 3].map(|()| input.below(4)),
        });
        let [low, high] = [1, 2].map(|i| input.pick(&[std::ptr::null(), &arrays[i]]));
        let arrays = arrays.as_ptr();
        match input.below(16) {
            0 => call!(rcc_dysc_new(renew(&mut self.dysc, rcc_dysc_free))),
            1 => {
                let (high, copies) = (
                    input.pick(&[infinity, 2.0]),
                    input.pick(&[1, 2, 0, usize::MAX]),
                );
                call!(rcc_dysc_add(
                    dysc,
                    choice,
                    numbers.as_ptr(),
                    count,
                    -infinity,
                    high,
                    1.0,
                    copies
                ))
            }
            2 => call!(rcc_dysc_prepare(dysc, numbers[0], choice % 4)),
            3 => {
                // There are at most three problems.
                let (mut values, mut weights) = (vec![0.0; input.below(20)], vec![0.0; 3 * count]);
                let (values, capacity) = (values.as_mut_ptr(), values.len());
                call!(rcc_dysc_draw(
                    dysc,
                    count,
                    7,
                    1,
                    values,
                    capacity,
                    weights.as_mut_ptr(),
                    null_mut()
                ))
            }
            4 => call!(rcc_dysc_add_arrays(
                dysc, choice, arrays, count, low, high, 1
            )),
            5 => call!(rcc_dysc_set_total_prior(
                dysc, choice, arrays, count, low, high
            )),
            6 => call!(rcc_dysc_set_weights(dysc, low)),
            7 => call!(rcc_dysc_set_total(dysc, arrays)),
            8 => call!(rcc_dysc_set_method(dysc, choice)),
            9 => call!(rcc_dysc_set_evidence(dysc, input.any())),
            10 => call!(rcc_dysc_set_up(dysc, 1)),
            11 => call!(rcc_dysc_add_sums(dysc, arrays, low)),
            12 => call!(rcc_dysc_add_sums_prior(
                dysc, high, choice, arrays, count, low, high
            )),
            13 => call!(rcc_dysc_set_rounding(dysc, numbers[0] / 8.0)),
            14 => {
                let mut units = numbers;
                call!(rcc_dysc_calibrate(units.as_mut_ptr(), count, 0.0))
            }
            _ => {
                rcc_dysc_cancel(dysc);
                true
            }
        }
    }

    unsafe fn run(mut self, input: &mut Input) {
        while input.has_more() {
            match input.below(8) {
                0..4 => _ = self.code(input),
                4 => _ = self.set_options(input),
                5 => _ = self.code_integers(input),
                6 => _ = self.draw(input),
                _ => self
                    .bytes
                    .insert(input.below(self.bytes.len() + 1), input.any()),
            }
        }
        rcc_options_free(self.options);
        rcc_encoder_free(self.encoder);
        rcc_decoder_free(self.decoder);
        rcc_model_free(self.model);
        rcc_writer_free(self.writer);
        rcc_reader_free(self.reader);
        rcc_dysc_free(self.dysc);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // SAFETY: every pointer is NULL, a live handle, or live memory of the length given with it.
    unsafe { Host::default().run(&mut Input::new(bytes)) }
});
