"""Import, Share and attach: a plan that writes nothing, then the steps that carry it out."""
