//! The bytes of a schedule: the count of its splits, the first, and the change to each later one.

use rcc_entropy::{AdaptiveInteger, AdaptiveSigned, Model, RangeDecoder, RangeEncoder, Rare};

use crate::Error;
use crate::stages::schedule::Schedule;

#[derive(Clone, Debug, Default)]
pub(crate) struct ScheduleModels {
    count: Rare<AdaptiveInteger>,
    splits: [AdaptiveSigned; 2],
}

impl ScheduleModels {
    pub fn write(&mut self, range: &mut RangeEncoder, schedule: &Schedule) {
        self.count.encode(range, schedule.splits.len() as u64);
        let mut last = 0;
        for (index, &split) in schedule.splits.iter().enumerate() {
            self.splits[index.min(1)].encode(range, (split - last).into());
            last = split;
        }
    }

    pub fn read(&mut self, range: &mut RangeDecoder) -> Result<Schedule, Error> {
        let count = self.count.decode(range)?;
        let mut schedule = Schedule::default();
        let mut split = 0i8;
        for index in 0..count.min(Schedule::MAX_STAGES as u64) as usize {
            let change = i8::try_from(self.splits[index.min(1)].decode(range)?).ok();
            let next = change.and_then(|change| split.checked_add(change));
            split = next.ok_or(Error::CORRUPT)?;
            schedule.splits.push(split);
        }
        Error::unless(schedule.is_valid()).map(|()| schedule)
    }
}
