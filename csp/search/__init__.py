"""The choose/explore/un-choose loop, and the strategies that tell it what to choose."""
