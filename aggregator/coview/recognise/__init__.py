"""From samples to answers. It has no sockets, threads, files or clock.

One sample passes through these in order:

    support      what each view makes of it, from the examples alone
    calibration  how usual that is, by held-out lessons and the zone's recent samples
    reliability  how likely each view is to be clean, which sets its noise
    recogniser   HBCT with that noise, giving a verdict
    refusal      whether the thing is a stranger
    decision     the evidence summed over a visit
    logbook      one visit for each thing, word or state
"""
