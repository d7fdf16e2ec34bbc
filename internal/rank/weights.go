package rank

var hybridModel = Model{Weights: Features{Meaning: 5, Keywords: 2, MeaningAlone: 9, KeywordsAlone: 1, BestPassage: 2, Identifier: 3, Freshness: 0.3}, Calibration: Calibration{-5, 0.5}}

var keywordModel = hybridModel
